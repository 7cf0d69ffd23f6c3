package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A revision as an index holds it. Times are in microseconds.
 *
 * @param from with {@code until}, the span of as-of times at which it is its key's revision
 * @param lapse when its key lapses
 */
record Doc(Revision revision, @Nullable Place place, long from, long until, long lapse) {
    /** A current revision, for searches without an as-of time. */
    static Doc current(Revision head) {
        return of(head, Long.MIN_VALUE, Micros.NEVER, head.row().record());
    }

    /** All revisions of a key, given lowest first, by the rule of {@link Selection}. */
    static List<Doc> history(List<Revision> revisions) {
        var docs = new Doc[revisions.size()];
        long laterBegins = Micros.NEVER;
        for (int i = docs.length - 1; i >= 0; i--) {
            MemoryRecord record = revisions.get(i).row().record();
            long begins = record.validFrom() != null
                    ? Micros.of(record.validFrom())
                    : record.revision() == 1 ? Long.MIN_VALUE : Micros.of(record.createdAt());
            long until = Math.min(laterBegins, Micros.of(record.validUntil()));
            docs[i] = of(
                    revisions.get(i),
                    begins,
                    until,
                    revisions.get(docs.length - 1).row().record());
            laterBegins = Math.min(laterBegins, begins);
        }
        return List.of(docs);
    }

    private static Doc of(Revision given, long from, long until, MemoryRecord head) {
        MemoryRecord record = given.row().record();
        Revision held = given.rowId() == Revision.KEPT ? given : new Revision(given.rowId(), Row.of(record));
        return new Doc(held, record.place().orElse(null), from, until, Micros.of(head.forgetAfter()));
    }

    MemoryRecord record() {
        return revision.row().record();
    }

    /** A generous estimate of the heap that it and its slot take. */
    long bytes() {
        MemoryRecord record = record();
        return 450
                + bytes(revision.row().vector())
                + bytes(revision.row().cueVector())
                + bytes(record.scope().path())
                + bytes(record.id().storedKey())
                + bytes(record.subject())
                + bytes(record.content())
                + bytes(record.cues())
                + bytes(record.payload())
                + bytes(record.tags())
                + bytes(record.sources())
                + bytes(record.actor())
                + bytes(record.forgetReason());
    }

    private static long bytes(@Nullable Object value) {
        long bytes = 0;
        if (value instanceof String text) {
            bytes = text.isEmpty() ? 0 : 40 + (Text.utf8Length(text) == text.length() ? 1L : 2L) * text.length();
        } else if (value instanceof float[] vector) {
            bytes = 16L + (long) Float.BYTES * vector.length;
        } else if (value instanceof Map<?, ?> map) {
            for (Map.Entry<?, ?> entry : map.entrySet()) {
                bytes += 64 + bytes(entry.getKey()) + bytes(entry.getValue());
            }
        } else if (value instanceof List<?> list) {
            for (Object item : list) {
                bytes += 24 + bytes(item);
            }
        } else if (value != null) {
            bytes = 24;
        }
        return bytes;
    }
}
