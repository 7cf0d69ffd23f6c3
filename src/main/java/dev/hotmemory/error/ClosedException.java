package dev.hotmemory.error;

/** The memory is closed. Nothing was written. */
public final class ClosedException extends MemoryException {
    private static final long serialVersionUID = 1;

    public ClosedException() {
        super("The memory is closed", null);
    }
}
