package dev.hotmemory.error;

import org.jspecify.annotations.Nullable;

/** The root of the library's errors. A message never holds a user's text, a scope, a key or a credential. */
public abstract sealed class MemoryException extends RuntimeException
        permits RefusedException,
                OverloadedException,
                ConflictException,
                UnavailableException,
                OutcomeUnknownException,
                ClosedException {
    private static final long serialVersionUID = 1;

    MemoryException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** Without a stack trace. */
    MemoryException(String message) {
        super(message, null, true, false);
    }
}
