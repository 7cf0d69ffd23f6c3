package dev.hotmemory.store.internal;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Batching;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.store.internal.pipeline.Cascade;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.support.Connection;
import dev.hotmemory.store.internal.support.Embeddings;
import dev.hotmemory.store.internal.support.Failures;
import dev.hotmemory.store.internal.support.Meters;
import dev.hotmemory.store.internal.support.Retries;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/** One open store: its connection, its pipeline and its lifetime. Whatever it returns signals on {@link CallerThreads}. */
public final class Engine {
    /** How many rows cross from the backend's threads to a caller's at a time. */
    private static final int PREFETCH = 256;

    private final Backend backend;
    private final Batching batching;
    private final Clock clock;
    private final Meters meters;
    private final ArmSettings arms = new ArmSettings();
    private final Retries retries;
    private final Scheduler scheduler = Schedulers.newSingle("hotmemory-pipeline", true);

    private final @Nullable Embeddings embeddings;
    private final Connection connection;
    private final Pipeline pipeline;
    private final AtomicReference<Mono<Void>> closing = new AtomicReference<>();

    public Engine(
            Backend backend,
            @Nullable Embedder embedder,
            Cascade cascade,
            Batching batching,
            Clock clock,
            MeterRegistry registry) {
        this.backend = backend;
        this.batching = batching;
        this.clock = clock;
        this.meters = new Meters(registry);
        this.retries = new Retries(batching.patience(), scheduler, meters);
        Duration modelTimeout = Collections.max(List.of(batching.patience(), Duration.ofMinutes(2)));
        Embeddings model = embedder == null ? null : new Embeddings(embedder, modelTimeout, scheduler, retries, meters);
        this.embeddings = model;
        this.connection = new Connection(backend, () -> new Opening(model == null ? null : model.space(), registry));
        this.pipeline = new Pipeline(batching, connection, model, cascade, clock, scheduler, retries, meters);
    }

    public Instant now() {
        return Limits.requireTime(clock.instant());
    }

    public Batching batching() {
        return batching;
    }

    public Meters meters() {
        return meters;
    }

    public ArmSettings arms() {
        return arms;
    }

    public Retries retries() {
        return retries;
    }

    /** This instance's committed changes. A read-only one has none. */
    public Flux<Change> changes() {
        return pipeline.changes();
    }

    public Optional<Embeddings> embeddings() {
        return Optional.ofNullable(embeddings);
    }

    /** Unlike the pipeline's thread, it outlives a close, so a deadline that was set before still ends its call. */
    public Scheduler timers() {
        return Schedulers.parallel();
    }

    public boolean isExclusive() {
        return backend.isExclusive();
    }

    /** The way to write. Throws if the backend is read-only, so ask for it before calling a model. */
    public Pipeline pipeline() {
        RefusedException.require(!backend.isReadOnly(), "The backend was opened read-only");
        return pipeline;
    }

    /** A caller's operation: it starts on subscription, is timed, is refused once closed, and signals what it throws. */
    public <T> Mono<T> operation(String name, Supplier<Mono<T>> work) {
        return meters.operation(name, () -> {
            requireOpen();
            return work.get();
        });
    }

    /** Like {@link #operation}, for many answers. */
    public <T> Flux<T> stream(String name, Supplier<Flux<T>> work) {
        return meters.stream(name, () -> {
            requireOpen();
            return work.get();
        });
    }

    /** An operation that is one write. */
    public <T> Mono<T> write(String name, Supplier<Write<T>> write) {
        return operation(name, () -> pipeline().submit(write.get()));
    }

    public Mono<Void> open() {
        return call(opened -> Mono.empty());
    }

    public Mono<Snapshot> read(Lookup lookup) {
        return call(opened -> opened.read(lookup).single());
    }

    /** A read that starts work which writes later, after models have run. */
    public Mono<Snapshot> read(Lookup lookup, Fence fence) {
        lookup.states().add(Fence.EPOCH);
        return read(lookup).doOnNext(fence::pin);
    }

    public Flux<Row> scan(Scan scan) {
        return items(opened -> opened.scan(scan));
    }

    public Flux<State> states(@Nullable Scope within, String namePrefix) {
        return items(opened -> opened.states(within, namePrefix));
    }

    public Flux<Count> count(List<Scope> scopes) {
        return items(opened -> opened.count(scopes, now()));
    }

    /** Has the backend remove what is left of deleted rows and of writes that failed. */
    public Mono<Void> compact() {
        return call(Backend::compact);
    }

    /** Calls a caller's model: on the callers' threads, metered as {@code name}, and with a typed error that says {@code who} failed. An overload is waited out. */
    public <T> Mono<T> model(String name, String who, Duration timeout, Supplier<Mono<T>> call) {
        return meters.model(
                        name,
                        () -> Mono.defer(call)
                                .subscribeOn(CallerThreads.SCHEDULER)
                                .timeout(timeout, timers())
                                .onErrorMap(error -> Failures.typed(error, who)))
                .transformDeferred(attempt -> attempt.retryWhen(retries().whenOverloaded()))
                .publishOn(CallerThreads.SCHEDULER);
    }

    /** Runs the task {@code first} after the store has opened and then every {@code period}, unless it is read-only. */
    public Disposable repeat(String name, Duration first, Duration period, Supplier<Mono<?>> task) {
        Mono<Void> once = Mono.defer(() -> task.get().then())
                .doOnError(error -> closing.get() == null, error -> meters.absorbed(name, error))
                .onErrorComplete();
        return connection
                .whenOpened()
                .thenMany(Flux.defer(
                        () -> backend.isReadOnly() ? Flux.<Long>empty() : Flux.interval(first, period, timers())))
                .onBackpressureDrop()
                .concatMap(tick -> once)
                .subscribe();
    }

    /** Refuses new operations at once, runs {@code first}, drains the writes and closes the backend. A cancel stops none of it. */
    public Mono<Void> close(Mono<Void> first) {
        return Mono.defer(() -> {
            closing.compareAndSet(
                    null,
                    first.then(pipeline.close())
                            .then(connection.close())
                            .doOnTerminate(() -> CallerThreads.execute(scheduler::dispose))
                            .publishOn(CallerThreads.SCHEDULER)
                            .cache());
            return requireNonNull(closing.get());
        });
    }

    <T> Mono<T> call(Function<Backend, Mono<T>> request) {
        return connection.call(request).publishOn(CallerThreads.UNLESS_THERE);
    }

    private <T> Flux<T> items(Function<Backend, Flux<T>> request) {
        return connection.stream(request).publishOn(CallerThreads.SCHEDULER, PREFETCH);
    }

    private void requireOpen() {
        if (closing.get() != null) {
            throw new ClosedException();
        }
    }
}
