package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.internal.index.Revision;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Finds rows in one snapshot of the database. */
final class Reader {
    private final Sql sql;
    private final Tail tail;
    private long lastRow = -1;

    Reader(Sql sql, Tail tail) {
        this.sql = sql;
        this.tail = tail;
    }

    Sql sql() {
        return sql;
    }

    Tail tail() {
        return tail;
    }

    Cursor entries(byte[] start, byte[] end) {
        return new Cursor(sql, tail, start, end);
    }

    Cursor entries(byte[] prefix) {
        return entries(prefix, Bytes.after(prefix));
    }

    @Nullable
    Stored row(long id, boolean vectors) {
        String select = vectors
                ? "SELECT record, vector, cue_vector FROM rows WHERE id = ?"
                : "SELECT record FROM rows WHERE id = ?";
        Sql.Result<Stored> decode = columns -> {
            byte[] record = columns.getBytes(1);
            byte[] vector = vectors ? columns.getBytes(2) : null;
            byte[] cues = vectors ? columns.getBytes(3) : null;
            var row = new Row(RowCodec.decode(record), RowCodec.decodeVector(vector), RowCodec.decodeVector(cues));
            return new Stored(id, row, record.length + length(vector) + length(cues));
        };
        return sql.first(select, decode, id).orElse(null);
    }

    /** The vectors of an indexed revision; null if it is gone. */
    @Nullable
    Row withVectors(Revision indexed) {
        MemoryRecord record = indexed.row().record();
        return sql.first(
                        "SELECT vector, cue_vector FROM rows WHERE id = ?",
                        columns -> new Row(
                                record,
                                RowCodec.decodeVector(columns.getBytes(1)),
                                RowCodec.decodeVector(columns.getBytes(2))),
                        indexed.rowId())
                // A commit replaced or deleted the row during the search.
                .or(() -> Optional.ofNullable(revision(record.id(), true)).map(Stored::row))
                .orElse(null);
    }

    boolean hasRow(byte[] entry) {
        long id = Entries.rowId(entry);
        lastRow = lastRow < 0 ? sql.number("SELECT max(id) FROM rows") : lastRow;
        return tail.vouchesFor(id, lastRow) || exists(id);
    }

    boolean exists(long rowId) {
        return sql.number("SELECT 1 FROM rows WHERE id = ?", rowId) != 0;
    }

    /** The row of the cursor's next entry that still has one. */
    @Nullable
    Stored next(Cursor cursor, boolean vectors) {
        for (byte[] entry = cursor.next(); entry != null; entry = cursor.next()) {
            Stored stored = row(Entries.rowId(entry), vectors);
            if (stored != null) {
                return stored;
            }
        }
        return null;
    }

    List<Stored> all(Cursor cursor, boolean vectors, Predicate<MemoryRecord> wanted) {
        List<Stored> rows = new ArrayList<>();
        for (Stored stored = next(cursor, vectors); stored != null; stored = next(cursor, vectors)) {
            if (wanted.test(stored.record())) {
                rows.add(stored);
            }
        }
        return rows;
    }

    @Nullable
    Stored head(RecordKey key, boolean vectors) {
        return next(Cursor.ofIdentity(sql, tail, Entries.head(key)), vectors);
    }

    List<Stored> twins(Fingerprint fingerprint, boolean vectors) {
        return all(
                Cursor.ofIdentity(sql, tail, Entries.twins(fingerprint).toArray()),
                vectors,
                record -> Fingerprint.of(record).equals(fingerprint));
    }

    @Nullable
    Stored revision(RecordId id, boolean vectors) {
        Stored head = head(RecordKey.of(id), vectors);
        return head != null && head.record().revision() == id.revision()
                ? head
                : next(entries(Entries.superseded(id)), vectors);
    }

    /** Lowest revision first. */
    List<Stored> history(RecordKey key, boolean vectors) {
        return all(entries(Entries.revisions(key)), vectors, record -> true);
    }

    /** Every revision that stands at one of these places. */
    List<Stored> turns(Lookup.Turns turns, boolean vectors) {
        byte[] first =
                Entries.turn(turns.scope(), turns.conversation(), turns.first()).toArray();
        byte[] last =
                Entries.turn(turns.scope(), turns.conversation(), turns.last()).toArray();
        return all(
                entries(first, Bytes.after(last)),
                vectors,
                record -> record.scope().equals(turns.scope())
                        && record.place()
                                .filter(place -> place.conversation().equals(turns.conversation()))
                                .isPresent());
    }

    private static int length(byte @Nullable [] bytes) {
        return bytes == null ? 0 : bytes.length;
    }
}
