package dev.hotmemory.backend;

import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.TimeField;
import dev.hotmemory.value.TimeRange;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes seeded commits of every shape, and applies each to an {@link Oracle} too. */
final class RandomWrites {
    static final Instant START = Instant.parse("2024-01-01T00:00:00Z");
    static final List<Scope> SCOPES = Stream.of(
                    "a", "a/b", "a/b/c", "a/b/c/d/e", "a/b/c/d/f", "a/b-", "a-", "é/😀", "z")
            .map(Scope::ofPath)
            .toList();

    private static final List<String> WORDS = List.of("disk", "night", "tea", "train", "seat", "cat", "river", "東京");

    final Oracle oracle = new Oracle();
    private final Random random;
    private final int keysPerScope;

    RandomWrites(long seed, int keysPerScope) {
        this.random = new Random(seed);
        this.keysPerScope = keysPerScope;
    }

    Commit next(int changes) {
        Set<RecordKey> keys =
                Stream.generate(this::key).limit(changes).collect(Collectors.toCollection(LinkedHashSet::new));
        return new Commit(List.of(), keys.stream().map(this::change).toList(), List.of(), null);
    }

    Commit erase(Scope scope) {
        oracle.keys.keySet().removeIf(key -> scope.covers(key.scope()));
        return new Commit(List.of(scope), List.of(), List.of(), null);
    }

    private Commit.KeyChange change(RecordKey key) {
        List<Row> revisions = oracle.keys.computeIfAbsent(key, unused -> new ArrayList<>());
        Row head = revisions.isEmpty() ? null : Oracle.last(revisions);
        if (head != null && random.nextInt(5) == 0) {
            oracle.keys.remove(key);
            return new Commit.KeyChange(key, head.record(), true, List.of(), List.of());
        }
        List<Row> replaced = head == null ? List.of() : List.of(superseded(head));
        replaced.forEach(row -> revisions.set(revisions.size() - 1, row));
        revisions.add(row(key.at(revisions.size() + 1)));
        return new Commit.KeyChange(
                key, head == null ? null : head.record(), false, replaced, List.of(Oracle.last(revisions)));
    }

    private Row row(RecordId id) {
        int number = Integer.parseInt(id.storedKey().substring(1));
        boolean turn = number % 2 == 0;
        var record = new MemoryRecord(
                id,
                turn ? Kind.EPISODE : pick(List.of(Kind.FACT, Kind.PROFILE, Kind.PROCEDURE)),
                pick(List.of("", "ana", "bo")),
                text(),
                List.of("why"),
                turn ? Json.copyOf(new Place("c" + number % 4, "t", number / 4).toPayload()) : Map.of(),
                pick(List.of(List.of(), List.of("x"), List.of("y", "x", "y"))),
                List.of("https://example.com", id.scope() + "/k" + random.nextInt(keysPerScope) + "@1"),
                pick(List.of("", "me")),
                time(),
                null,
                sometimes(time()),
                null,
                null,
                null,
                sometimes(time()),
                "");
        return new Row(record, random.nextInt(10) == 0 ? null : vector(), sometimes(vector()));
    }

    private Row superseded(Row row) {
        MemoryRecord old = row.record();
        var record = new MemoryRecord(
                old.id(),
                old.kind(),
                old.subject(),
                old.content(),
                old.cues(),
                old.payload(),
                old.tags(),
                old.sources(),
                old.actor(),
                old.createdAt(),
                old.observedAt(),
                old.validFrom(),
                sometimes(time()),
                sometimes(time()),
                old.id().withRevision(old.revision() + 1),
                old.forgetAfter(),
                old.forgetReason());
        return new Row(record, row.vector(), row.cueVector());
    }

    RecordKey key() {
        return RecordKey.of(pick(SCOPES), "k" + random.nextInt(keysPerScope));
    }

    List<Scope> scopes() {
        return Stream.generate(() -> pick(SCOPES)).limit(1 + random.nextInt(3)).toList();
    }

    Filter filter() {
        return pick(List.of(
                Filter.any(),
                Filter.any(),
                Filter.knowledge(),
                Filter.any().withSubject(pick(List.of("", "ana"))),
                Filter.any().withTags("x", "y").withActor("me"),
                Filter.any().withRange(TimeField.CREATED_AT, TimeRange.since(time()))));
    }

    String text() {
        return Stream.generate(() -> pick(WORDS)).limit(1 + random.nextInt(3)).collect(Collectors.joining(" "));
    }

    /** Close together, so that rounding to bytes changes their order, and often equal. */
    float[] vector() {
        var shape = new Random(random.nextInt(4) == 0 ? 0 : random.nextLong());
        var vector = new float[10];
        for (int i = 0; i < vector.length; i++) {
            vector[i] = (float) (i - 3 + 0.2 * shape.nextGaussian());
        }
        return vector;
    }

    Instant time() {
        return START.plusSeconds(random.nextInt(10));
    }

    <T> T sometimes(T value) {
        return random.nextInt(3) == 0 ? value : null;
    }

    <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }
}
