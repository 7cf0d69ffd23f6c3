package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Commit.KeyChange;
import dev.hotmemory.backend.Commit.StateChange;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** As much of a commit as one statement carries. */
record CommitPart(List<Scope> erasures, List<KeyChange> keys, List<StateChange> states) {
    private static final long MAX_BYTES = 16 << 20;

    /** Every writer locks rows in this order, so that none waits for another in a circle. */
    private static final Comparator<KeyChange> LOCK_ORDER = Comparator.comparing(
                    (KeyChange change) -> change.key().scope().path())
            .thenComparing(change -> change.key().storedKey());

    /** The states go in the first part, whose locks then cover the others. */
    static List<CommitPart> split(Commit commit) {
        var part = new CommitPart(commit.erasures(), new ArrayList<>(), commit.states());
        List<CommitPart> parts = new ArrayList<>(List.of(part));
        long bytes = 0;
        for (KeyChange change : commit.keys().stream().sorted(LOCK_ORDER).toList()) {
            if (bytes > MAX_BYTES) {
                part = new CommitPart(List.of(), new ArrayList<>(), List.of());
                parts.add(part);
                bytes = 0;
            }
            part.keys.add(change);
            bytes += 200 + written(change).mapToLong(CommitPart::roughBytes).sum();
        }
        return parts;
    }

    private static long roughBytes(Row row) {
        MemoryRecord record = row.record();
        int others = Stream.of(record.cues(), record.tags(), record.sources())
                .flatMap(List::stream)
                .mapToInt(String::length)
                .sum();
        return 2L * record.content().length()
                + others
                + Json.write(record.payload()).length()
                + (row.vector() == null ? 0 : 4L * row.vector().length);
    }

    private static Stream<Row> written(KeyChange change) {
        return change.replaced().isEmpty()
                ? change.added().stream()
                : Stream.concat(change.replaced().stream(), change.added().stream());
    }

    /** What it expects, and what it removes. A replaced row is removed and written again. */
    ObjectNode request() {
        ObjectNode request = Requests.object();
        Requests.list(request, "erasures", erasures, Requests::scope);
        Requests.list(request, "states", states, CommitPart::expectation);
        Requests.list(request, "keys", keys, CommitPart::expectation);
        for (KeyChange change : keys) {
            if (change.deletes() && change.expected() != null) {
                request.withArrayProperty("removed")
                        .add(revisions(change.key(), 1, change.expected().revision()));
                request.withArrayProperty("thinned").add(change.key().scope().path() + "/");
            }
            Requests.list(
                    request,
                    "removed",
                    change.replaced(),
                    row -> revisions(
                            change.key(), row.record().revision(), row.record().revision()));
        }
        return request;
    }

    private static ObjectNode expectation(KeyChange change) {
        ObjectNode json = Requests.key(change.key());
        MemoryRecord expected = change.expected();
        return expected == null
                ? json
                : json.put("revision", expected.revision()).put("created_at", Requests.time(expected.createdAt()));
    }

    private static ObjectNode expectation(StateChange change) {
        ObjectNode json = Requests.key(change.key())
                .put("expected", change.expectedVersion())
                .put("writes", !(change instanceof Commit.Check));
        return change instanceof Commit.Put put
                ? json.put("version", put.state().version())
                        .put("value", put.state().value())
                : json;
    }

    private static ObjectNode revisions(RecordKey key, long first, long last) {
        return Requests.key(key).put("first", first).put("last", last);
    }

    /** The rows that it writes, as a JSON array. */
    String rows() {
        ArrayNode rows = Json.MAPPER.createArrayNode();
        keys.stream().flatMap(CommitPart::written).forEach(row -> rows.add(Rows.write(row.record())));
        return rows.toString();
    }

    /** One vector of each of its {@link #rows()}, in their order. */
    List<float @Nullable []> vectors(Function<Row, float @Nullable []> which) {
        List<float @Nullable []> vectors = new ArrayList<>();
        keys.stream().flatMap(CommitPart::written).forEach(row -> vectors.add(which.apply(row)));
        return vectors;
    }

    /** The slots that the server named by their positions in the request. */
    Set<Slot> slots(JsonNode positions) {
        Set<Slot> slots = new HashSet<>();
        positions
                .get("keys")
                .forEach(position -> slots.add(keys.get(position.intValue()).key()));
        positions
                .get("states")
                .forEach(position -> slots.add(states.get(position.intValue()).key()));
        return slots;
    }
}
