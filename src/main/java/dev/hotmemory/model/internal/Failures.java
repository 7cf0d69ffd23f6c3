package dev.hotmemory.model.internal;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.UnavailableException;

/** Reports the failure of someone else's model client without its message, which may quote a text or a key. */
public final class Failures {
    private static final int MAX_CAUSES = 8;

    private Failures() {}

    public static Throwable ofModel(Throwable error) {
        return error instanceof MemoryException
                ? error
                : new UnavailableException(
                        "The model failed with " + error.getClass().getName(), redacted(error, MAX_CAUSES));
    }

    /** Stays untyped, so that the store finds out whether the model or one text is at fault. */
    public static Throwable ofEmbedder(Throwable error) {
        return error instanceof MemoryException ? error : redacted(error, MAX_CAUSES);
    }

    private static Throwable redacted(Throwable error, int causes) {
        Throwable cause = error.getCause();
        var copy = new IllegalStateException(
                error.getClass().getName(), cause == null || causes == 0 ? null : redacted(cause, causes - 1));
        copy.setStackTrace(error.getStackTrace());
        return copy;
    }
}
