package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Batching;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.support.Connection;
import dev.hotmemory.store.internal.support.Embeddings;
import dev.hotmemory.store.internal.support.Meters;
import dev.hotmemory.store.internal.support.Permits;
import dev.hotmemory.store.internal.support.Retries;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Clock;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/** The ways into the write queue. Answers arrive on {@link CallerThreads}. */
public final class Pipeline {
    private final ChangeFeed changes = new ChangeFeed();
    private final Batcher batcher;
    private final Meters meters;
    private final int window;
    private volatile Fence.Erasure lastErasure = new Fence.Erasure(null);

    public Pipeline(
            Batching batching,
            Connection connection,
            @Nullable Embeddings embeddings,
            Cascade cascade,
            Clock clock,
            Scheduler scheduler,
            Retries retries,
            Meters meters) {
        var context = new Flush.Context(
                connection,
                embeddings,
                cascade,
                clock,
                scheduler,
                retries,
                new Permits(batching.concurrency()),
                changes);
        this.batcher = new Batcher(batching, scheduler, meters, flight -> new Flush(context, flight).run());
        this.meters = meters;
        this.window = (int) Math.min(2L * batching.maxRecords() * batching.concurrency(), batching.queueRecords());
    }

    /** Marks the start of work that writes later. */
    public Fence fence() {
        return new Fence(lastErasure);
    }

    /** Fails at once if the queue is full. A cancel withdraws the write unless a flush has taken it. */
    public <T> Mono<T> submit(Write<T> write) {
        return Mono.create(caller -> offer(write, fence(), false, caller));
    }

    /** Completes when the queue has room for bulk work. */
    public Mono<Void> room() {
        return batcher.room();
    }

    /** Waits for room instead of failing. */
    public <T> Mono<T> submitPatiently(Write<T> write, Fence fence) {
        return batcher.room().then(Mono.create(caller -> offer(write, fence, true, caller)));
    }

    /** Emits how many revisions were removed. */
    public Mono<Long> erase(Scope scope) {
        return erase(scope, List.of());
    }

    /** The same, sparing some state entries. */
    public Mono<Long> erase(Scope scope, List<StateKey> spared) {
        return Mono.<LongSupplier>create(caller -> offer(announce(scope, spared), fence(), true, caller))
                .map(LongSupplier::getAsLong);
    }

    /**
     * Writes each item and answers in order, taking items only while the queue has room. A refused item does not end the
     * stream. What was taken is written even after a cancel or an error, and an upstream error follows its answers.
     *
     * @param toWrite gives nothing for an item to skip
     */
    public <T> Flux<Written> stream(Publisher<? extends T> items, Function<T, Optional<Write<Written>>> toWrite) {
        return Flux.defer(() -> {
            Fence fence = fence();
            Flux<Written> answers = Flux.<T>from(items)
                    .concatMap(item -> {
                        Mono<Mono<Written>> taken = Mono.just(take(item, toWrite, fence));
                        return batcher.hasRoom()
                                ? taken
                                : taken.concatWith(batcher.room().then(Mono.empty()));
                    })
                    .onErrorResume(error -> Mono.just(Mono.error(error)))
                    .concatMap(answer -> answer, window);
            return batcher.room().thenMany(answers); // So a stream that is still waiting holds no window.
        });
    }

    public Mono<Void> close() {
        return Mono.defer(batcher::close).doOnTerminate(changes::close);
    }

    public Flux<Change> changes() {
        return changes.changes();
    }

    private synchronized Erase announce(Scope scope, List<StateKey> spared) {
        lastErasure = lastErasure.followedBy(scope);
        return new Erase(scope, spared, lastErasure);
    }

    private <T> void offer(Write<T> write, Fence fence, boolean waited, MonoSink<T> caller) {
        var pending = new Pending<>(write, fence, caller::success, caller::error, caller::error);
        batcher.offer(pending, waited);
        caller.onCancel(() -> batcher.withdraw(pending));
    }

    private <T> Mono<Written> take(T item, Function<T, Optional<Write<Written>>> toWrite, Fence fence) {
        try {
            Optional<Write<Written>> write = toWrite.apply(item);
            if (write.isEmpty()) {
                return Mono.just(Written.skipped());
            }
            Sinks.One<Written> answer = Sinks.unsafe().one();
            Consumer<Written> onAnswer = written -> answer.emitValue(written, Sinks.EmitFailureHandler.FAIL_FAST);
            Consumer<Throwable> onError = error -> answer.emitError(error, Sinks.EmitFailureHandler.FAIL_FAST);
            Consumer<RefusedException> onRefusal = refusal -> onAnswer.accept(refused(refusal));
            batcher.offer(new Pending<>(write.get(), fence, onAnswer, onRefusal, onError), true);
            return answer.asMono();
        } catch (RefusedException refusal) {
            return Mono.just(refused(refusal));
        }
    }

    private Written refused(RefusedException refusal) {
        meters.absorbed("stream_item", refusal);
        return Written.refused(refusal);
    }
}
