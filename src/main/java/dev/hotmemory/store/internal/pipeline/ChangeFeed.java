package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.value.Change;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.BufferOverflowStrategy;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Hands committed changes to subscribers, each with a buffer of its own. Only the pipeline's thread publishes. */
final class ChangeFeed {
    private static final int BUFFERED = 65_536;
    private static final int PREFETCH = 32;

    private final Sinks.Many<Change> sink = Sinks.many().multicast().directBestEffort();

    boolean hasSubscribers() {
        return sink.currentSubscriberCount() > 0;
    }

    void publish(Change change) {
        Sinks.EmitResult unused = sink.tryEmitNext(change); // Fails only if no one listens any more.
    }

    void close() {
        Sinks.EmitResult unused = sink.tryEmitComplete();
    }

    /** The oldest are dropped, so a gap is always followed by a change, whose number gives the gap away. */
    Flux<Change> changes() {
        return Flux.defer(() -> {
            var next = new AtomicLong();
            return sink.asFlux()
                    .index()
                    .onBackpressureBuffer(BUFFERED, BufferOverflowStrategy.DROP_OLDEST)
                    .concatMapIterable(
                            numbered -> {
                                long missed = numbered.getT1() - next.getAndSet(numbered.getT1() + 1);
                                return missed == 0
                                        ? List.of(numbered.getT2())
                                        : List.of(new Change.Missed(missed), numbered.getT2());
                            },
                            PREFETCH)
                    .hide()
                    .publishOn(CallerThreads.SCHEDULER, PREFETCH);
        });
    }
}
