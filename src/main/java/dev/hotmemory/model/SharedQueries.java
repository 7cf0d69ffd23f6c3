package dev.hotmemory.model;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;

/**
 * Lets concurrent queries share requests. A query leaves at once while a slot is free, so a lone one never waits.
 * Otherwise it queues, and the next free slot takes a whole batch. A request is cancelled when all its callers are.
 */
final class SharedQueries {
    private static final int SLOTS = 4;
    private static final int MAX_WAITING = 10_000;

    private record Query(String text, MonoSink<float[]> caller, Sinks.Empty<Void> gone) {}

    private final Function<List<String>, Mono<List<float[]>>> embed;
    private final int batchSize;
    private final Set<Query> waiting = new LinkedHashSet<>();
    private int busySlots;

    /** {@code embed} emits exactly one vector for each text, or fails. */
    SharedQueries(Function<List<String>, Mono<List<float[]>>> embed, int batchSize) {
        this.embed = embed;
        this.batchSize = batchSize;
    }

    Mono<float[]> embed(String text) {
        return Mono.<float[]>create(caller -> {
                    var query = new Query(text, caller, Sinks.empty());
                    if (!offer(query)) {
                        caller.error(new OverloadedException("10,000 queries are waiting for the embedder"));
                        return;
                    }
                    caller.onCancel(() -> withdraw(query));
                    sendNext();
                })
                .publishOn(Schedulers.parallel()); // One caller's code must not hold up the others of its batch.
    }

    private synchronized boolean offer(Query query) {
        return waiting.size() < MAX_WAITING && waiting.add(query);
    }

    private void withdraw(Query query) {
        synchronized (this) {
            waiting.remove(query);
        }
        query.gone().emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
    }

    private synchronized List<Query> takeBatch() {
        if (busySlots == SLOTS || waiting.isEmpty()) {
            return List.of();
        }
        busySlots++;
        List<Query> batch = waiting.stream().limit(batchSize).toList();
        batch.forEach(waiting::remove);
        return batch;
    }

    private void sendNext() {
        List<Query> batch = takeBatch();
        if (batch.isEmpty()) {
            return;
        }
        Mono<Void> abandoned =
                Mono.when(batch.stream().map(query -> query.gone().asMono()).toList());
        answer(batch).takeUntilOther(abandoned).doFinally(signal -> freeSlot()).subscribe();
    }

    private void freeSlot() {
        synchronized (this) {
            busySlots--;
        }
        Schedulers.parallel().schedule(this::sendNext); // Not inline: an embedder that answers at once would recurse.
    }

    /** Settles every query of the batch, and never fails. A text that the model refuses fails alone. */
    private Mono<Void> answer(List<Query> batch) {
        return Mono.defer(() -> embed.apply(batch.stream().map(Query::text).toList()))
                .doOnNext(vectors -> {
                    for (int i = 0; i < batch.size(); i++) {
                        batch.get(i).caller().success(vectors.get(i));
                    }
                })
                .then()
                .onErrorResume(error -> {
                    if (error instanceof RefusedException && batch.size() > 1) {
                        int half = batch.size() / 2;
                        return answer(batch.subList(0, half)).then(answer(batch.subList(half, batch.size())));
                    }
                    batch.forEach(query -> query.caller().error(error));
                    return Mono.empty();
                });
    }
}
