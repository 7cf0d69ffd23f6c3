package dev.hotmemory.store.internal.support;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.UnavailableException;

/** Keeps foreign errors, whose messages may quote a user's text, out of our messages and logs. */
public final class Failures {
    private Failures() {}

    /** The error itself if it is typed; otherwise a typed one that says {@code what} failed and has it as its cause. */
    public static MemoryException typed(Throwable error, String what) {
        if (error instanceof MemoryException typed) {
            return typed;
        }
        return OverloadedException.within(error)
                .<MemoryException>map(
                        overload -> new OverloadedException(what + " is overloaded", overload.retryAfter(), error))
                .orElseGet(() -> new UnavailableException(
                        what + " failed with " + error.getClass().getName(), error));
    }

    /** A description that is safe to log. */
    public static String describe(Throwable error) {
        return error instanceof MemoryException
                ? error.toString()
                : error.getClass().getName();
    }
}
