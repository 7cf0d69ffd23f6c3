package dev.hotmemory.store.internal.support;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.error.ClosedException;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** A backend that opens on first use, once, and whose every failure is typed. */
public final class Connection {
    private final Backend backend;
    private final Supplier<Opening> opening;
    private final Sinks.Empty<Void> opened = Sinks.empty();
    private volatile boolean open;
    private volatile boolean closed;
    private @Nullable Mono<Void> attempt;

    public Connection(Backend backend, Supplier<Opening> opening) {
        this.backend = backend;
        this.opening = opening;
    }

    /** Signals on the backend's threads. */
    public <T> Mono<T> call(Function<Backend, Mono<T>> request) {
        Mono<T> sent = Mono.defer(() -> closed ? Mono.error(new ClosedException()) : request.apply(backend));
        return Mono.defer(() -> open ? sent : attempt().then(sent)).onErrorMap(this::typed);
    }

    public <T> Flux<T> stream(Function<Backend, Flux<T>> request) {
        return call(backend -> Mono.just(request.apply(backend)))
                .flatMapMany(items -> items)
                .onErrorMap(this::typed);
    }

    /** Completes once the backend has opened, without opening it. */
    public Mono<Void> whenOpened() {
        return opened.asMono();
    }

    public Mono<Void> close() {
        return Mono.defer(this::lastAttempt)
                .onErrorComplete()
                .then(Mono.defer(backend::close))
                .onErrorMap(error -> Failures.typed(error, "The backend"));
    }

    private synchronized Mono<Void> lastAttempt() {
        closed = true;
        return attempt == null ? Mono.empty() : attempt;
    }

    private synchronized Mono<Void> attempt() {
        if (closed) {
            return Mono.error(new ClosedException());
        }
        if (attempt == null) {
            attempt = Mono.defer(() -> backend.open(opening.get()))
                    .doOnError(error -> forgetAttempt())
                    .doOnSuccess(none -> {
                        open = true;
                        opened.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
                    })
                    .cache();
        }
        return attempt;
    }

    private synchronized void forgetAttempt() {
        attempt = null;
    }

    private Throwable typed(Throwable error) {
        return closed ? new ClosedException() : Failures.typed(error, "The backend");
    }
}
