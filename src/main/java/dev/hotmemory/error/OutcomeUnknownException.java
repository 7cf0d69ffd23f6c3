package dev.hotmemory.error;

import org.jspecify.annotations.Nullable;

/** The write may have landed, wholly or in part. Sending it again is safe and completes it. */
public final class OutcomeUnknownException extends MemoryException {
    private static final long serialVersionUID = 1;

    public OutcomeUnknownException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
