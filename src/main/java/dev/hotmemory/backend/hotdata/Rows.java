package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Turns records and state entries into table rows, and back. */
final class Rows {
    /** The columns that {@link #record} reads. The id holds the namespace and the key. */
    static final List<Column> RECORD_COLUMNS = Table.MEMORY.columns().stream()
            .filter(column -> !Set.of("namespace", "key", "content_embedding").contains(column.name()))
            .toList();

    /** What {@link #row} reads besides, where there are no vectors. */
    static final String NO_VECTORS =
            Column.Type.VECTOR.none + " AS content_embedding, " + Column.Type.VECTOR.none + " AS cues_embedding";

    /** Ends the path in a state entry's id, so that the ids at or below a scope start with its path and a slash. */
    static final String STATE_SEPARATOR = "//";

    private Rows() {}

    static String columnsOf(String alias) {
        return RECORD_COLUMNS.stream()
                .map(column -> alias + "." + column.name())
                .collect(Collectors.joining(", "));
    }

    /** Selects what {@link #row} reads from the records named {@code r}. Goes with {@link #cueJoin}. */
    static String rowColumns(boolean vectors) {
        return columnsOf("r") + (vectors ? ", r.content_embedding, c.cues_embedding" : ", " + NO_VECTORS);
    }

    static String cueJoin(boolean vectors) {
        return vectors ? " LEFT JOIN " + Table.CUE + " c ON c.id = r.id" : "";
    }

    static List<?> of(MemoryRecord record, float[] vector) {
        return Arrays.asList(
                record.id().toString(),
                record.scope().path(),
                record.id().storedKey(),
                record.revision(),
                record.kind().label(),
                record.subject(),
                record.content(),
                record.cues(),
                Json.write(record.payload()),
                record.tags(),
                record.sources(),
                record.actor(),
                record.createdAt(),
                record.observedAt(),
                record.validFrom(),
                record.validUntil(),
                record.expiredAt(),
                record.supersededBy() == null ? null : record.supersededBy().toString(),
                record.forgetAfter(),
                record.forgetReason(),
                vector);
    }

    static MemoryRecord record(Cells row) {
        return new MemoryRecord(
                id(row.text("id")),
                Kind.ofLabel(row.text("kind")),
                row.text("subject"),
                row.text("content"),
                row.texts("cues"),
                Json.read(row.text("payload")),
                row.texts("tags"),
                row.texts("sources"),
                row.text("actor"),
                Optional.ofNullable(row.time("created_at")).orElseThrow(() -> Failures.malformed("created_at")),
                row.time("observed_at"),
                row.time("valid_from"),
                row.time("valid_until"),
                row.time("expired_at"),
                row.isNull("superseded_by") ? null : id(row.text("superseded_by")),
                row.time("forget_after"),
                row.text("forget_reason"));
    }

    static Row row(Cells row) {
        MemoryRecord record = record(row);
        return new Row(
                record, row.vector("content_embedding"), record.cues().isEmpty() ? null : row.vector("cues_embedding"));
    }

    static RecordId id(String text) {
        return RecordId.parse(text)
                .orElseThrow(() -> new RefusedException("A stored id is not namespace/key@revision"));
    }

    /** An id without its revision. */
    static String path(RecordKey key) {
        return key.scope().path() + "/" + key.storedKey();
    }

    static String id(StateKey key) {
        return key.path() + STATE_SEPARATOR + key.name();
    }

    static List<?> of(State state) {
        return List.of(id(state.key()), state.version(), state.value());
    }

    /** Reads the id, the version as {@code revision} and the value as {@code content}. */
    static State state(Cells row) {
        String id = row.text("id");
        int end = id.indexOf(STATE_SEPARATOR);
        var key = new StateKey(id.substring(0, end), id.substring(end + STATE_SEPARATOR.length()));
        return new State(key, row.number("revision"), row.text("content"));
    }
}
