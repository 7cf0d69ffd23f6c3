package dev.hotmemory.knowledge.internal;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.model.Consolidator;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Writes;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Gives the facts that wait to the consolidator, batch by batch. Each batch is one write, so a failure loses only that one. */
public final class Consolidation {
    private static final int BATCH_FACTS = 50;
    private static final int BATCH_LENGTH = 12_000;

    /** How often a batch is tried again because its facts changed. After that they wait for the next call. */
    private static final int RETRIES = 2;

    private final Engine engine;
    private final @Nullable Consolidator consolidator;
    private final Duration timeout;

    public Consolidation(Engine engine, @Nullable Consolidator consolidator, Duration timeout) {
        this.engine = engine;
        this.consolidator = consolidator;
        this.timeout = timeout;
    }

    /** A batch that is refused is signalled after the others, as it would otherwise hold them up on every call. */
    public Mono<List<Written>> run(Scope scope) {
        RefusedException.require(
                consolidator != null, "Consolidating needs a consolidator: give one to the memory's builder");
        Fence fence = engine.pipeline().fence();
        var refusal = new AtomicReference<RefusedException>();
        return Survey.read(engine, scope)
                .delayUntil(survey -> Reconciler.countApplied(engine, Flux.fromStream(survey.removals()), fence))
                .flatMapIterable(survey -> batches(survey.waiting()))
                .concatMap(batch -> consolidate(batch, fence, RETRIES)
                        .doOnError(RefusedException.class, refusal::set)
                        .onErrorComplete(RefusedException.class))
                .flatMapIterable(written -> written)
                .collectList()
                .delayUntil(written -> Mono.justOrEmpty(refusal.get()).flatMap(Mono::error));
    }

    private static List<List<RecordKey>> batches(List<MemoryRecord> facts) {
        List<List<RecordKey>> batches = new ArrayList<>();
        List<RecordKey> batch = new ArrayList<>();
        long length = 0;
        for (MemoryRecord fact : facts) {
            length += fact.content().length();
            if (batch.isEmpty()
                    || batch.size() == BATCH_FACTS
                    || length > BATCH_LENGTH
                    || !batch.get(0).scope().equals(fact.scope())) {
                batch = new ArrayList<>();
                batches.add(batch);
                length = fact.content().length();
            }
            batch.add(RecordKey.of(fact.id()));
        }
        return batches;
    }

    /** Reads the facts afresh, so that the model sees none that was forgotten or consolidated since the survey. */
    private Mono<List<Written>> consolidate(List<RecordKey> batch, Fence fence, int retries) {
        Lookup lookup = Lookup.forReading();
        batch.forEach(key -> Ledger.read(key, lookup));
        lookup.states().add(ObservationCascade.IN_USE);
        return engine.read(lookup, fence).flatMap(found -> {
            Ledger ledger = Ledger.of(found.records(), found.states(), engine.now());
            List<MemoryRecord> facts =
                    batch.stream().flatMap(key -> ledger.pending(key).stream()).toList();
            if (facts.isEmpty()) {
                return Mono.empty();
            }
            return turnOnCascade(found, facts.get(0).scope(), fence)
                    .then(summarize(facts))
                    .flatMap(summaries -> engine.pipeline().submitPatiently(new BatchWrite(facts, summaries), fence))
                    .flatMap(written -> written.isEmpty() && retries > 0
                            ? consolidate(batch, fence, retries - 1)
                            : Mono.justOrEmpty(written));
        });
    }

    /** In a write of its own, as a backend without transactions could store the first observation and fail before the entry. */
    private Mono<?> turnOnCascade(Snapshot found, Scope scope, Fence fence) {
        Write<Boolean> write = Writes.of(scope, List.of(ObservationCascade.IN_USE), workspace -> {
            ObservationCascade.turnOn(workspace);
            return true;
        });
        return found.state(ObservationCascade.IN_USE).isPresent()
                ? Mono.empty()
                : engine.pipeline().submitPatiently(write, fence);
    }

    private Mono<List<Summary>> summarize(List<MemoryRecord> facts) {
        return engine.model(
                        "consolidate",
                        "The consolidator",
                        timeout,
                        () -> requireNonNull(consolidator).consolidate(facts).single())
                .map(stated -> stated.stream()
                        .flatMap(summary -> admit(summary, facts))
                        .toList());
    }

    /** One bad summary is dropped, as it would otherwise fail its batch on every try. */
    private Stream<Summary> admit(Fact summary, List<MemoryRecord> facts) {
        try {
            return Stream.of(Summary.of(summary, facts));
        } catch (RefusedException bad) {
            engine.meters().absorbed("observation", bad);
            return Stream.empty();
        }
    }

    /** Throws if the entry is a fact's mark and the value is none. */
    public static void checkState(StateKey key, String value) {
        if (key.name().startsWith(Mark.PREFIX)) {
            Mark.parse(value);
        }
    }
}
