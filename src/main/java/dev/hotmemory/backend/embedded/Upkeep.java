package dev.hotmemory.backend.embedded;

import dev.hotmemory.error.OverloadedException;

/** The writer's work between commits: it recovers and settles the {@link Tail}, and clears away what was deleted. */
final class Upkeep {
    private final Storage storage;
    private final TableFilter filter = new TableFilter();
    /** Never goes back, so that an entry left by a deleted row or a failed commit cannot point at another row. */
    private long lastRowId;

    Upkeep(Storage storage) {
        this.storage = storage;
    }

    long nextRowId() {
        return ++lastRowId;
    }

    /** Rebuilds the tail that the last process took with it. */
    void recover(Sql sql) {
        lastRowId = sql.number("SELECT settled FROM store");
        storage.startNewTail(new Tail(lastRowId, null));
        sql.query(
                "SELECT id, record FROM rows WHERE id > ? ORDER BY id",
                rows -> {
                    while (rows.next()) {
                        lastRowId = rows.getLong(1);
                        storage.tail().add(Entries.of(RowCodec.decode(rows.getBytes(2))), lastRowId);
                    }
                    return true;
                },
                lastRowId);
        sql.query("SELECT entry FROM stale", rows -> {
            while (rows.next()) {
                byte[] entry = rows.getBytes(1);
                storage.tail().addStale(entry);
                lastRowId = Math.max(lastRowId, Entries.rowId(entry));
            }
            return true;
        });
    }

    void settleIfDue(Sql sql) {
        if (storage.tail().isFull()) {
            filter.readOn(sql);
            settle(sql);
            restartLog(sql);
        }
    }

    /**
     * Overlapping readers can keep SQLite's own checkpoints from ever starting the log anew, so this waits for them,
     * though not for as long as a backup takes.
     */
    private static void restartLog(Sql sql) {
        sql.run("PRAGMA busy_timeout = 100");
        try {
            sql.number("PRAGMA wal_checkpoint(RESTART)");
        } finally {
            sql.run("PRAGMA " + Storage.PATIENCE);
        }
    }

    /**
     * Leaves no trace of deleted rows in the entries or the log. SQLite overwrites what it deletes, but not the copies
     * that it left when it moved rows between pages, so after an erasure the whole file is written anew.
     */
    void compact(Sql sql) {
        if (!storage.tail().isEmpty()) {
            settle(sql);
        }
        boolean erased = sql.number("SELECT erased FROM store") != 0;
        if (erased) {
            sql.run("VACUUM");
        }
        boolean emptied = sql.number("PRAGMA wal_checkpoint(TRUNCATE)") == 0;
        if (erased && !emptied) {
            throw new OverloadedException(
                    "Another program is reading the memory's file, so erased data is still in its log");
        }
        if (erased) {
            sql.update("UPDATE store SET erased = 0");
        }
    }

    private void settle(Sql sql) {
        Tail tail = storage.tail();
        var reader = new Reader(sql, tail);
        sql.atomically(() -> {
            sql.insertEach(
                    "INSERT OR IGNORE INTO entries",
                    tail.entries()
                            .filter(entry -> !tail.hasOrphans() || reader.hasRow(entry))
                            .peek(filter::add));
            sql.update("DELETE FROM entries WHERE entry IN (SELECT entry FROM stale)");
            sql.update("DELETE FROM stale");
            sql.update("UPDATE store SET settled = ?", lastRowId);
        });
        storage.startNewTail(new Tail(lastRowId, filter.whole()));
    }
}
