package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.value.MemoryRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The known revisions of one key, before and after the changes planned so far. Immutable, so a change is easily undone.
 *
 * @param read the rows as they were read, rising; the last is the stored head
 * @param rows the rows as they are planned to be, rising
 * @param deleted whether the stored revisions go
 */
record Chain(List<Row> read, List<Row> rows, boolean deleted) {
    static final Chain ABSENT = of(List.of());

    static Chain of(List<Row> read) {
        return new Chain(read, read, false);
    }

    @Nullable
    Row head() {
        return rows.isEmpty() ? null : rows.get(rows.size() - 1);
    }

    @Nullable
    MemoryRecord headRecord() {
        Row head = head();
        return head == null ? null : head.record();
    }

    /** Puts the row in place of its revision, or after the others if it is a new one. */
    Chain with(Row row) {
        if (rows.isEmpty()) {
            return new Chain(read, List.of(row), deleted);
        }
        List<Row> changed = new ArrayList<>(rows);
        for (int i = changed.size() - 1; i >= 0 && revision(changed.get(i)) >= revision(row); i--) {
            if (revision(changed.get(i)) == revision(row)) {
                changed.set(i, row);
                return new Chain(read, changed, deleted);
            }
        }
        changed.add(row);
        return new Chain(read, changed, deleted);
    }

    Chain delete() {
        return new Chain(read, List.of(), !read.isEmpty());
    }

    /** What the backend has to do, or null if nothing. */
    @SuppressWarnings("ReferenceEquality") // A row that no one touched is the very row that was read.
    Commit.@Nullable KeyChange change(RecordKey key, UnaryOperator<Row> withVectors) {
        int kept = deleted ? 0 : read.size();
        List<Row> replaced = new ArrayList<>(0);
        List<Row> added = new ArrayList<>(rows.size() - kept);
        for (int i = 0; i < rows.size(); i++) {
            if (i >= kept || rows.get(i) != read.get(i)) {
                (i >= kept ? added : replaced).add(withVectors.apply(rows.get(i)));
            }
        }
        MemoryRecord expected =
                read.isEmpty() ? null : read.get(read.size() - 1).record();
        return deleted || !added.isEmpty() || !replaced.isEmpty()
                ? new Commit.KeyChange(key, expected, deleted, replaced, added)
                : null;
    }

    static long revision(Row row) {
        return row.record().revision();
    }
}
