package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.Revision;
import dev.hotmemory.value.MemoryRecord;
import java.util.ArrayList;
import java.util.List;

/**
 * A row with its place in the rows table.
 *
 * @param bytes the size of what was read of it
 */
record Stored(long id, Row row, int bytes) {
    /** See {@link Analyzed#ofKey}. */
    static List<Analyzed> analyzed(List<Stored> ofKey, boolean history, boolean terms) {
        List<Revision> revisions = new ArrayList<>(ofKey.size());
        ofKey.forEach(stored -> revisions.add(new Revision(stored.id, stored.row)));
        return Analyzed.ofKey(revisions, history, terms);
    }

    MemoryRecord record() {
        return row.record();
    }
}
