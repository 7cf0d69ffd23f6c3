package dev.hotmemory.backend;

/**
 * A small entry that is not a record, such as a document's watermark.
 *
 * @param version differs after every write of the entry, even a delete and a new put; never 0, which means absent
 * @param value text that the backend does not read, of up to 1 MiB
 */
public record State(StateKey key, long version, String value) {
    @Override
    public String toString() {
        return "State[" + version + "]";
    }
}
