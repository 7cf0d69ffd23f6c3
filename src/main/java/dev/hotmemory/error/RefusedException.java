package dev.hotmemory.error;

import org.jspecify.annotations.Nullable;

/** The input or the set-up is wrong. Nothing was changed, and the same call will fail again. */
public final class RefusedException extends MemoryException {
    private static final long serialVersionUID = 1;

    public RefusedException(String message) {
        this(message, null);
    }

    public RefusedException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Refuses with {@code message} unless the condition holds. */
    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new RefusedException(message);
        }
    }
}
