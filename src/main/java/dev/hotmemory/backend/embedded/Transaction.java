package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Applies commits inside one SQLite transaction, each seeing those before it, and remembers what they changed. */
final class Transaction {
    private static final int MAX_UNNOTED = 1024;

    private final Sql sql;
    private final Tail tail;
    private final Reader reader;
    private final LongSupplier rowIds;
    private final List<Scope> erased = new ArrayList<>();
    private final Map<RecordKey, Optional<Stored>> heads = new LinkedHashMap<>();
    private final Set<RecordKey> keys = new HashSet<>();
    private final List<byte[]> stale = new ArrayList<>();

    Transaction(Sql sql, Tail tail, LongSupplier rowIds) {
        this.sql = sql;
        this.tail = tail;
        this.reader = new Reader(sql, tail);
        this.rowIds = rowIds;
    }

    Committed apply(Commit commit, List<Encoded> rows) {
        Map<RecordKey, Stored> found = new HashMap<>();
        Set<Slot> lost = lost(commit, found);
        if (!lost.isEmpty()) {
            return new Committed.Conflict(lost);
        }
        long revisions = 0;
        for (Scope scope : commit.erasures()) {
            revisions += erase(scope);
        }
        commit.keys().forEach(change -> makeRoom(change, found.get(change.key())));
        noteStale();
        rows.forEach(this::insert);
        for (Commit.StateChange change : commit.states()) {
            if (change instanceof Commit.Put put) {
                States.put(sql, put.state());
            } else if (change instanceof Commit.Delete) {
                States.delete(sql, change.key());
            }
        }
        return new Committed.Applied(revisions);
    }

    List<Scope> erased() {
        return erased;
    }

    /** The keys of which any revision changed. */
    Set<RecordKey> keys() {
        return keys;
    }

    /** The keys whose current revision changed, with the new one. */
    Map<RecordKey, Optional<Stored>> heads() {
        return heads;
    }

    /** Every revision that a key has now. */
    List<Stored> history(RecordKey key) {
        return reader.history(key, true);
    }

    /** Leaves the current rows that it comes across in {@code found}. */
    private Set<Slot> lost(Commit commit, Map<RecordKey, Stored> found) {
        Set<Slot> lost = new HashSet<>();
        for (Commit.KeyChange change : commit.keys()) {
            Stored head = commit.basis() instanceof Basis basis
                    ? basis.head(change.key(), reader)
                    : reader.head(change.key(), false);
            if (!holds(change.expected(), head)) {
                lost.add(change.key());
            } else if (head != null) {
                found.put(change.key(), head);
            }
        }
        for (Commit.StateChange change : commit.states()) {
            if (States.version(sql, change.key()) != change.expectedVersion()) {
                lost.add(change.key());
            }
        }
        return lost;
    }

    private static boolean holds(@Nullable MemoryRecord expected, @Nullable Stored head) {
        if (expected == null || head == null) {
            return expected == null && head == null;
        }
        return expected.revision() == head.record().revision()
                && expected.createdAt().equals(head.record().createdAt());
    }

    private long erase(Scope scope) {
        sql.update("UPDATE store SET erased = 1");
        States.erase(sql, scope);
        erased.add(scope);
        keys.removeIf(key -> scope.covers(key.scope()));
        heads.keySet().removeIf(key -> scope.covers(key.scope()));
        return deleteAll(Entries.keysWithin(scope));
    }

    /** Deletes the rows that a change deletes or replaces. */
    private void makeRoom(Commit.KeyChange change, @Nullable Stored head) {
        if (change.deletes()) {
            deleteAll(Entries.revisions(change.key()));
            keys.add(change.key());
            heads.put(change.key(), Optional.empty());
        }
        for (Row row : change.replaced()) {
            RecordId id = row.record().id();
            Stored old = head != null && head.record().id().equals(id) ? head : reader.revision(id, false);
            if (old != null) {
                delete(old);
            }
        }
    }

    private long deleteAll(byte[] prefix) {
        Cursor cursor = reader.entries(prefix);
        long count = 0;
        for (Stored row = reader.next(cursor, false); row != null; row = reader.next(cursor, false)) {
            delete(row);
            count++;
        }
        return count;
    }

    private void delete(Stored row) {
        sql.update("DELETE FROM rows WHERE id = ?", row.id());
        for (byte[] entry : Entries.of(row.record())) {
            stale.add(Entries.pointAt(entry, row.id()));
            tail.addStale(entry);
        }
        if (stale.size() >= MAX_UNNOTED) {
            noteStale();
        }
    }

    private void noteStale() {
        if (!stale.isEmpty()) {
            sql.insertEach("INSERT INTO stale", stale.stream());
            stale.clear();
        }
    }

    private void insert(Encoded encoded) {
        long id = rowIds.getAsLong();
        sql.update("INSERT INTO rows VALUES (?, ?, ?, ?)", id, encoded.record(), encoded.vector(), encoded.cueVector());
        Row row = encoded.row();
        tail.add(encoded.entries(), id);
        keys.add(row.key());
        if (row.record().isCurrent()) {
            heads.put(row.key(), Optional.of(new Stored(id, row, encoded.record().length)));
        }
    }
}
