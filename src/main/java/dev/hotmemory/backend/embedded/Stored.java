package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Row;
import dev.hotmemory.value.MemoryRecord;

/**
 * A row with its place in the rows table.
 *
 * @param bytes the size of what was read of it
 */
record Stored(long id, Row row, int bytes) {
    MemoryRecord record() {
        return row.record();
    }
}
