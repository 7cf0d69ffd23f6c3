package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.RefusedException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The tables, and the one row that describes the store. A change to them, {@link Entries} or {@link RowCodec} is a new format. */
final class Schema {
    /** "hotm". */
    static final int APPLICATION_ID = 0x686f746d;

    static final int FORMAT = 1;

    private static final List<String> TABLES = List.of(
            // A row never changes: its replacement gets a new id.
            "CREATE TABLE rows (id INTEGER PRIMARY KEY, record BLOB NOT NULL, vector BLOB, cue_vector BLOB)",
            "CREATE TABLE entries (entry BLOB PRIMARY KEY) WITHOUT ROWID",
            // Entries of deleted rows, which the next settling removes.
            "CREATE TABLE stale (entry BLOB NOT NULL)",
            "CREATE TABLE states (key BLOB NOT NULL UNIQUE, version INTEGER NOT NULL, value TEXT NOT NULL)",
            // Rows up to the id 'settled' have their entries in the table. 'erased' is 1 while a vacuum is owed.
            "CREATE TABLE store (settled INTEGER NOT NULL, erased INTEGER NOT NULL, model TEXT, dimensions INTEGER)",
            "INSERT INTO store VALUES (0, 0, NULL, NULL)",
            "PRAGMA application_id = " + APPLICATION_ID,
            "PRAGMA user_version = " + FORMAT);

    private Schema() {}

    /** Creates the tables before the log is turned on, so that the file's own header always says whose it is. */
    static void ensure(Sql sql) {
        long format = sql.number("PRAGMA user_version");
        requireKnown(format);
        if (format == 0) {
            sql.run("PRAGMA page_size = 8192");
            sql.atomically(() -> TABLES.forEach(sql::run));
        }
        sql.run("PRAGMA journal_mode = WAL");
    }

    static void requireKnown(long format) {
        RefusedException.require(
                format <= FORMAT,
                "The memory's file has format " + format + ", and this version reads up to " + FORMAT
                        + ". Upgrade the library.");
    }

    /** Refuses a space that is not the store's, and records it if the store has none. */
    static void adopt(Sql sql, @Nullable EmbeddingSpace space) {
        if (space == null) {
            return;
        }
        Optional<EmbeddingSpace> stored = sql.first(
                "SELECT model, dimensions FROM store WHERE model IS NOT NULL",
                row -> new EmbeddingSpace(row.getString(1), row.getInt(2)));
        stored.ifPresentOrElse(
                space::requireSameAs,
                () -> sql.update("UPDATE store SET model = ?, dimensions = ?", space.model(), space.dimensions()));
    }
}
