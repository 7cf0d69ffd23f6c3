package dev.hotmemory.store.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Writes;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Deletes keys by name or by condition, however many. Each method emits the ids of all deleted revisions, sorted. */
public final class Deleter {
    private final Engine engine;

    public Deleter(Engine engine) {
        this.engine = engine;
    }

    /** Queues all the deletes at once, so that they keep their order with the caller's other writes. */
    public Mono<List<RecordId>> keys(Collection<RecordKey> keys) {
        return sorted(Flux.merge(
                        Flux.fromIterable(writes(keys, head -> true)).map(engine.pipeline()::submit), Integer.MAX_VALUE)
                .flatMapIterable(ids -> ids));
    }

    /** Deletes the keys whose current revision the scan finds, if it still meets the condition by then. */
    public Mono<List<RecordId>> where(Scan scan, Predicate<MemoryRecord> condition) {
        Pipeline pipeline = engine.pipeline();
        return sorted(engine.scan(scan)
                .filter(row -> condition.test(row.record()))
                .map(Row::key)
                .buffer(engine.batching().maxRecords())
                .concatMap(keys -> Flux.fromIterable(writes(keys, condition))
                        .flatMap(write -> pipeline.submitPatiently(write, pipeline.fence()), keys.size()))
                .flatMapIterable(ids -> ids));
    }

    /**
     * Deletes the keys whose current revision is to be forgotten before {@code horizon}.
     *
     * @param scopes empty for the whole store
     */
    public Mono<List<RecordId>> forgottenBefore(List<Scope> scopes, Instant horizon) {
        Scan scan =
                Scan.of(scopes, Scan.Rows.CURRENT, Filter.any(), engine.now()).withForgetBefore(horizon);
        return where(
                scan, head -> head.forgetAfter() != null && head.forgetAfter().isBefore(horizon));
    }

    /** Deletes every lapsed key, then has the backend remove what is left of deleted rows. */
    public Mono<List<RecordId>> sweep() {
        return forgottenBefore(List.of(), engine.now().plus(1, ChronoUnit.MICROS))
                .delayUntil(ids -> engine.compact());
    }

    private static List<Write<List<RecordId>>> writes(Collection<RecordKey> keys, Predicate<MemoryRecord> condition) {
        return keys.stream().collect(Collectors.groupingBy(RecordKey::scope)).entrySet().stream()
                .map(group -> Writes.delete(group.getKey(), group.getValue(), condition))
                .toList();
    }

    private static Mono<List<RecordId>> sorted(Flux<RecordId> ids) {
        return ids.collectSortedList();
    }
}
