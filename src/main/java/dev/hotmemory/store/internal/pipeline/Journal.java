package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The records that one write stores and deletes. It is kept only while someone listens for changes. */
final class Journal {
    private final Map<RecordKey, RecordId> written = new LinkedHashMap<>();
    private final List<RecordId> deleted = new ArrayList<>();

    void stored(Row row) {
        if (row.record().isCurrent()) {
            written.put(row.key(), row.record().id());
        }
    }

    void deleted(RecordKey key, List<RecordId> revisions) {
        written.remove(key);
        deleted.addAll(revisions);
    }

    <T> @Nullable Change of(Write<T> write, T answer) {
        return write.change(answer, List.copyOf(written.values()), List.copyOf(deleted));
    }
}
