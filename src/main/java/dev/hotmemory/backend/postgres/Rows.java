package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Records and states, to and from the schema's JSON. */
final class Rows {
    private Rows() {}

    /** The columns of a record, but for its vectors and those that are empty. */
    static ObjectNode write(MemoryRecord record) {
        Terms terms = Terms.of(record);
        ObjectNode row = Requests.key(RecordKey.of(record.id()))
                .put("revision", record.revision())
                .put("kind", record.kind().label())
                .put("content", record.content())
                .put("words", terms.words());
        ObjectNode frequencies = row.putObject("terms");
        terms.frequencies()
                .forEach((term, frequency) -> frequencies.put(Text.storable(term), frequency == 1 ? null : frequency));
        putText(row, "subject", record.subject());
        putText(row, "actor", record.actor());
        putText(row, "forget_reason", record.forgetReason());
        putText(row, "payload", record.payload().isEmpty() ? "" : Json.write(record.payload()));
        putText(row, "created_at", Requests.time(record.createdAt()));
        putText(row, "observed_at", Requests.time(record.observedAt()));
        putText(row, "valid_from", Requests.time(record.validFrom()));
        putText(row, "valid_until", Requests.time(record.validUntil()));
        putText(row, "expired_at", Requests.time(record.expiredAt()));
        putText(row, "forget_after", Requests.time(record.forgetAfter()));
        Requests.list(row, "cues", record.cues(), row::stringNode);
        Requests.list(row, "tags", record.tags(), row::stringNode);
        Requests.list(row, "sources", record.sources(), row::stringNode);
        if (record.supersededBy() == null) {
            Requests.list(row, "links", Digests.links(record), row::numberNode);
        } else {
            row.put("superseded_by", record.supersededBy().revision());
        }
        if (!record.isEpisode()) {
            row.put("fingerprint", Digests.twin(Fingerprint.of(record)));
        }
        record.place()
                .ifPresent(place -> row.put("thread", Digests.thread(record.scope(), place.conversation()))
                        .put("place", place.number()));
        return row;
    }

    private static void putText(ObjectNode row, String column, @Nullable String text) {
        if (text != null && !text.isEmpty()) {
            row.put(column, text);
        }
    }

    /** Reads the array that the schema's function {@code wire} makes. */
    static Row read(JsonNode row) {
        RecordId id = RecordId.parse(row.get(0).stringValue()).orElseThrow();
        var record = new MemoryRecord(
                id,
                Kind.ofLabel(row.get(1).stringValue()),
                row.get(2).stringValue(),
                row.get(3).stringValue(),
                texts(row.get(4)),
                Json.read(row.get(5).stringValue()),
                texts(row.get(6)),
                texts(row.get(7)),
                row.get(8).stringValue(),
                time(row.get(9)),
                optionalTime(row.get(10)),
                optionalTime(row.get(11)),
                optionalTime(row.get(12)),
                optionalTime(row.get(13)),
                row.get(14).isNull() ? null : id.withRevision(row.get(14).longValue()),
                optionalTime(row.get(15)),
                row.get(16).stringValue());
        return new Row(record, PgVectors.read(row.get(17)), PgVectors.read(row.get(18)));
    }

    /** The states among the rows of an answer. */
    static List<State> states(List<JsonNode> answer) {
        return answer.stream()
                .filter(row -> row.has("state"))
                .map(row -> row.get("state"))
                .map(state -> new State(
                        new StateKey(
                                Requests.scopePath(state), state.path("name").stringValue()),
                        state.path("version").longValue(),
                        state.path("value").stringValue()))
                .toList();
    }

    static Instant time(JsonNode time) {
        return Instant.parse(time.stringValue());
    }

    private static @Nullable Instant optionalTime(JsonNode time) {
        return time.isNull() ? null : time(time);
    }

    private static List<String> texts(JsonNode array) {
        return array.isEmpty()
                ? List.of()
                : array.valueStream().map(JsonNode::stringValue).toList();
    }
}
