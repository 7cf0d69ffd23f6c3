package dev.hotmemory.store.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Support;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Deletes keys together with the facts that rest only on them. */
public final class Forgetter {
    private final Engine engine;

    public Forgetter(Engine engine) {
        this.engine = engine;
    }

    /** Scans, as no index holds the citations of superseded revisions or of other scopes. One write for each exact scope. */
    public Mono<List<RecordId>> forget(Scope within, List<RecordKey> keys) {
        Pipeline pipeline = engine.pipeline();
        Fence fence = pipeline.fence();
        Set<RecordKey> gone = Set.copyOf(keys);
        Flux<RecordKey> citing = engine.scan(
                        Scan.of(List.of(within), Scan.Rows.EVERY, Filter.knowledge(), engine.now()))
                .filter(row -> row.record().isStated()
                        && row.record().sources().stream().anyMatch(source -> names(source, gone)))
                .map(Row::key);
        return (gone.isEmpty() ? Flux.<RecordKey>empty() : citing)
                .concatWith(Flux.fromIterable(gone))
                .collect(Collectors.groupingBy(RecordKey::scope, Collectors.toSet()))
                .flatMapIterable(Map::entrySet)
                .flatMap(group -> pipeline.submitPatiently(
                        new InScope(group.getKey(), List.copyOf(group.getValue()), gone), fence))
                .flatMapIterable(ids -> ids)
                .collectSortedList();
    }

    private static boolean names(String source, Set<RecordKey> keys) {
        return RecordId.parse(source)
                .filter(id -> keys.contains(RecordKey.of(id)))
                .isPresent();
    }

    /** Its claims are the scope's keys to delete and those that cite any. */
    private record InScope(Scope scope, List<RecordKey> claims, Set<RecordKey> gone) implements Write<List<RecordId>> {
        @Override
        public void alsoRead(Lookup lookup) {
            claims.forEach(key -> (gone.contains(key) ? lookup.cited() : lookup.histories()).add(key));
        }

        @Override
        public List<RecordId> plan(Workspace workspace) {
            Set<RecordKey> keys = new LinkedHashSet<>(claims);
            claims.stream() // A fact may have come since the scan.
                    .filter(gone::contains)
                    .flatMap(key -> workspace.citing(key).stream())
                    .filter(MemoryRecord::isStated)
                    .forEach(fact -> keys.add(RecordKey.of(fact.id())));
            List<RecordId> deleted = new ArrayList<>();
            keys.forEach(key -> deleted.addAll(
                    gone.contains(key)
                            ? workspace.delete(key)
                            : Support.revise(workspace, key, this::sourcesOf, false)));
            return deleted;
        }

        private Optional<List<String>> sourcesOf(MemoryRecord revision) {
            List<String> left = revision.sources().stream()
                    .filter(source -> !names(source, gone))
                    .toList();
            return left.isEmpty() && !revision.sources().isEmpty() ? Optional.empty() : Optional.of(left);
        }
    }
}
