package dev.hotmemory.backend.hotdata;

import static dev.hotmemory.backend.hotdata.Column.Type.LONG;
import static dev.hotmemory.backend.hotdata.Column.Type.TEXT;
import static dev.hotmemory.backend.hotdata.Column.Type.TEXTS;
import static dev.hotmemory.backend.hotdata.Column.Type.TIME;
import static dev.hotmemory.backend.hotdata.Column.Type.VECTOR;

import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import java.util.List;
import java.util.stream.Stream;

/** A table, keyed by {@code id}. Its name ends in the version of its format. */
record Table(String name, List<Column> columns) {
    private static final List<Column> RECORD_COLUMNS = List.of(
            Column.ID,
            new Column("namespace", TEXT),
            new Column("key", TEXT),
            new Column("revision", LONG),
            new Column("kind", TEXT),
            new Column("subject", TEXT),
            new Column("content", TEXT),
            new Column("cues", TEXTS),
            new Column("payload", TEXT),
            new Column("tags", TEXTS),
            new Column("sources", TEXTS),
            new Column("actor", TEXT),
            new Column("created_at", TIME),
            new Column("observed_at", TIME),
            new Column("valid_from", TIME),
            new Column("valid_until", TIME),
            new Column("expired_at", TIME),
            new Column("superseded_by", TEXT),
            new Column("forget_after", TIME),
            new Column("forget_reason", TEXT),
            new Column("content_embedding", VECTOR));

    static final Table MEMORY = new Table("memory_v1", RECORD_COLUMNS);
    static final Table EPISODE = new Table("episode_v1", RECORD_COLUMNS);
    static final Table CUE = new Table("cue_v1", List.of(Column.ID, new Column("cues_embedding", VECTOR)));
    static final Table META = new Table(
            "meta_v1",
            List.of(
                    Column.ID,
                    new Column("schema_version", LONG),
                    new Column("model", TEXT),
                    new Column("dimensions", LONG)));
    static final Table STATE =
            new Table("hotmemory_state_v1", List.of(Column.ID, new Column("version", LONG), new Column("entry", TEXT)));
    static final Table LEASE = new Table(
            "hotmemory_lease_v1", List.of(Column.ID, new Column("ticket", LONG), new Column("expires", LONG)));

    static final List<Table> RECORDS = List.of(MEMORY, EPISODE);

    /** The Python library refuses a database in which these have any other columns. */
    static final List<Table> SHARED = List.of(MEMORY, EPISODE, CUE, META);

    /** The Python library ignores these. */
    static final List<Table> OURS = List.of(STATE, LEASE);

    static final List<Table> ALL = Stream.concat(SHARED.stream(), OURS.stream()).toList();

    static Table of(Kind kind) {
        return kind == Kind.EPISODE ? EPISODE : MEMORY;
    }

    /** The record tables that can hold what the filter matches. */
    static List<Table> matching(Filter filter) {
        return filter.kinds().stream().map(Table::of).distinct().toList();
    }

    List<String> columnNames() {
        return columns.stream().map(Column::name).toList();
    }

    /** The name in SQL. */
    @Override
    public String toString() {
        return "default.public." + name;
    }
}
