package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Short ways to use a backend directly. */
final class Fixtures {
    static final Instant NOW = Instant.parse("2024-01-01T00:00:00Z");
    static final Scope SCOPE = Scope.of("acme", "alice");

    private Fixtures() {}

    static Opening opening() {
        return new Opening(null, new SimpleMeterRegistry());
    }

    static EmbeddedBackend open(Path file) {
        EmbeddedBackend backend = EmbeddedBackend.at(file);
        backend.open(opening()).block();
        return backend;
    }

    static Row row(RecordId id, String content) {
        return new Row(
                Revisions.fresh(id, Fact.of(content), NOW),
                new float[] {1, content.hashCode() % 100, id.storedKey().hashCode() % 100},
                null);
    }

    /** Creates the keys from {@code first} on. */
    static Commit adding(Scope scope, int first, int count, String content) {
        return commitOf(IntStream.range(first, first + count)
                .mapToObj(number -> RecordKey.of(scope, "k" + number))
                .map(key -> new Commit.KeyChange(key, null, false, List.of(), List.of(row(key.at(1), content)))));
    }

    static Commit.KeyChange revise(MemoryRecord head, String content) {
        RecordId next = head.id().withRevision(head.revision() + 1);
        var superseded = new Row(
                Revisions.superseded(head, next), row(head.id(), head.content()).vector(), null);
        return new Commit.KeyChange(RecordKey.of(next), head, false, List.of(superseded), List.of(row(next, content)));
    }

    static Commit commitOf(Stream<Commit.KeyChange> changes) {
        return new Commit(List.of(), changes.toList(), List.of(), null);
    }

    static Commit erase(Scope scope) {
        return new Commit(List.of(scope), List.of(), List.of(), null);
    }

    static List<MemoryRecord> list(Backend backend, Scope scope) {
        return backend.scan(Scan.of(List.of(scope), Scan.Rows.LISTED, Filter.any(), NOW))
                .map(Row::record)
                .collectList()
                .block();
    }

    /** All the knowledge of a scope that a search sees, up to 100 candidates. */
    static Pool search(Backend backend, Scope scope) {
        return backend.search(searchOf(Ranking.FUSED, "tea", new float[] {1, 2, 3}, scope))
                .block()
                .knowledge();
    }

    static Search searchOf(Ranking ranking, String text, float[] vector, Scope... scopes) {
        var selection = new Selection(List.of(scopes), Filter.any(), NOW, null);
        return new Search(
                selection, ranking, text, Terms.ofQuery(text, ranking), vector, 10, true, 100, 0, 0, List.of());
    }

    /** The bytes of all files in a folder, one character each. */
    static String bytesIn(Path folder) throws IOException {
        var all = new StringBuilder();
        try (Stream<Path> files = Files.list(folder)) {
            for (Path file : files.toList()) {
                all.append(Files.readString(file, StandardCharsets.ISO_8859_1));
            }
        }
        return all.toString();
    }
}
