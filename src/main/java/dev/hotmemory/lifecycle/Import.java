package dev.hotmemory.lifecycle;

import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.value.Scope;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One import. State entries vouch for records, so the first is sent only when every record is durable. */
final class Import {
    /** Lines can be large, so few are taken ahead. */
    private static final int LINES_AHEAD = 16;

    private final Pipeline pipeline;
    private final Fence fence;
    private final ExportReader reader;
    private final int window;
    private final Sinks.Many<Long> progress = Sinks.many().replay().latestOrDefault(0L);
    private final AtomicLong sent = new AtomicLong();
    private final AtomicLong answered = new AtomicLong();
    private final AtomicBoolean statesBegun = new AtomicBoolean();

    Import(Engine engine, @Nullable Scope within) {
        this.pipeline = engine.pipeline();
        this.fence = pipeline.fence();
        this.reader = new ExportReader(
                within, engine.embeddings().map(model -> model.space()).orElse(null));
        this.window = (int) Math.min(
                2L * engine.batching().maxRecords() * engine.batching().concurrency(),
                engine.batching().queueRecords());
    }

    /** A bad line or a failing source is reported once what came before it is stored. */
    Mono<Imported> run(Publisher<String> lines) {
        return Flux.from(lines)
                .hide()
                .publishOn(CallerThreads.SCHEDULER, LINES_AHEAD)
                .<Restore>mapNotNull(reader::next)
                .concatWith(Mono.fromRunnable(reader::finish))
                .concatMap(write -> turnOf(write).thenReturn(write))
                .onErrorResume(error -> allAnswered().then(Mono.error(error)))
                .flatMap(this::send, window)
                .doOnNext(one -> progress.emitNext(answered.incrementAndGet(), Sinks.EmitFailureHandler.FAIL_FAST))
                .reduce(new Imported(0, 0), (a, b) -> new Imported(a.written() + b.written(), a.kept() + b.kept()));
    }

    private Mono<Void> turnOf(Restore write) {
        boolean firstState = write instanceof Restore.Entry && !statesBegun.getAndSet(true);
        return firstState ? allAnswered() : pipeline.room();
    }

    private Mono<Void> allAnswered() {
        return progress.asFlux().any(count -> count >= sent.get()).then();
    }

    private Mono<Imported> send(Restore write) {
        sent.incrementAndGet();
        int keys = write instanceof Restore.History ? 1 : 0;
        return pipeline.submitPatiently(write, fence)
                .map(stored -> stored ? new Imported(keys, 0) : new Imported(0, keys));
    }
}
