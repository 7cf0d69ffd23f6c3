package dev.hotmemory.error;

/** Other writers kept changing what this write depends on. Nothing was written. */
public final class ConflictException extends MemoryException {
    private static final long serialVersionUID = 1;

    public ConflictException(String message) {
        super(message, null);
    }
}
