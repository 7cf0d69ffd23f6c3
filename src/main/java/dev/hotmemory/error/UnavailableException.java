package dev.hotmemory.error;

import org.jspecify.annotations.Nullable;

/** The storage or a model failed or could not be reached. The call did not take effect. */
public final class UnavailableException extends MemoryException {
    private static final long serialVersionUID = 1;

    public UnavailableException(String message) {
        this(message, null);
    }

    public UnavailableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
