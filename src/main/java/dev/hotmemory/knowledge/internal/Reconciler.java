package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Brings what is derived from the records back in step with them. */
public final class Reconciler {
    private final Engine engine;

    public Reconciler(Engine engine) {
        this.engine = engine;
    }

    /** Emits how many revisions it embedded and observations it removed. */
    public Mono<Long> run(Scope scope) {
        Fence fence = engine.pipeline().fence();
        Flux<Write<Boolean>> removals =
                Survey.read(engine, scope).flatMapMany(survey -> Flux.fromStream(survey.removals()));
        return countApplied(engine, removals.concatWith(repairs(scope)), fence).delayUntil(count -> engine.compact());
    }

    /** Counts the writes that answer true. One that is refused, such as a text that cannot be embedded, is signalled last. */
    static Mono<Long> countApplied(Engine engine, Flux<Write<Boolean>> writes, Fence fence) {
        var refusal = new AtomicReference<RefusedException>();
        return writes.flatMap(
                        write -> engine.pipeline()
                                .submitPatiently(write, fence)
                                .doOnError(RefusedException.class, refusal::set)
                                .onErrorComplete(RefusedException.class),
                        engine.batching().maxRecords())
                .filter(applied -> applied)
                .count()
                .delayUntil(count -> Mono.justOrEmpty(refusal.get()).flatMap(Mono::error));
    }

    private Flux<Write<Boolean>> repairs(Scope scope) {
        if (engine.embeddings().isEmpty()) {
            return Flux.empty();
        }
        return engine.scan(Scan.of(List.of(scope), Scan.Rows.EVERY, Filter.any(), engine.now())
                        .withVectors())
                .filter(Row::lacksVector)
                .map(row -> new Repair(row.record().id()));
    }

    /** Stores a revision again as it is, which embeds whatever has no vector. */
    private record Repair(RecordId id) implements Write<Boolean> {
        @Override
        public Scope scope() {
            return id.scope();
        }

        @Override
        public List<RecordKey> claims() {
            return List.of(RecordKey.of(id));
        }

        @Override
        public void alsoRead(Lookup lookup) {
            lookup.histories().add(RecordKey.of(id));
        }

        @Override
        public Boolean plan(Workspace workspace) {
            Optional<MemoryRecord> revision = workspace.history(RecordKey.of(id)).stream()
                    .filter(record -> record.id().equals(id))
                    .findAny();
            revision.ifPresent(workspace::put);
            return revision.isPresent();
        }
    }
}
