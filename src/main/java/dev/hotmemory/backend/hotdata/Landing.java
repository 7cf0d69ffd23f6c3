package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.internal.http.HttpFailure;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The writes of one commit under one tenure, and what their failure means to the caller. */
final class Landing {
    private final Api api;
    private final TableWriter writer;
    private final Tenure tenure;

    private final Queue<Write> open = new ConcurrentLinkedQueue<>();
    private volatile boolean anyLanded;

    Landing(Api api, TableWriter writer, Tenure tenure) {
        this.api = api;
        this.writer = writer;
        this.tenure = tenure;
    }

    Tenure tenure() {
        return tenure;
    }

    /** Completes when a request that changes the database may be sent. */
    Mono<Void> permit() {
        return tenure.permit();
    }

    Mono<Void> land(Write write) {
        return land(List.of(write));
    }

    /** Lands the writes at once. One that fails does not cancel the others, whose outcome would then be unknown. */
    Mono<Void> land(List<Write> stage) {
        return Mono.defer(() -> {
            Map<Write, Mono<Void>> landers = new LinkedHashMap<>();
            stage.forEach(write -> landers.put(write, writer.lander(write, tenure.permit())));
            open.addAll(stage);
            return round(landers, System.nanoTime());
        });
    }

    private Mono<Void> round(Map<Write, Mono<Void>> landers, long start) {
        return Flux.fromIterable(landers.keySet())
                .filter(write -> !write.hasLanded())
                .flatMap(write -> requireNonNull(landers.get(write))
                        .doOnSuccess(done -> {
                            anyLanded = true;
                            open.remove(write);
                        })
                        .cast(Throwable.class)
                        .onErrorResume(Mono::just))
                .sort(Comparator.comparing(Failures::isBusy))
                .next()
                .flatMap(worst -> {
                    if (!(worst instanceof HttpFailure busy) || !Failures.isBusy(busy)) {
                        return Mono.error(worst);
                    }
                    api.countDeferral();
                    // While nothing has landed, the store can do the waiting and free the lease for others.
                    Duration wait = Collections.max(
                            List.of(busy.retryAfter(), api.settings().backoff().max()));
                    return mayHaveChanged()
                                    && System.nanoTime() - start + wait.toNanos()
                                            < api.settings().patience().toNanos()
                            ? Mono.delay(wait).then(Mono.defer(() -> round(landers, start)))
                            : Mono.error(busy);
                });
    }

    boolean mayHaveChanged() {
        return anyLanded || open.stream().anyMatch(Write::mayHaveLanded);
    }

    boolean mayStillChange() {
        return open.stream().anyMatch(Write::mayStillLand);
    }

    /** Passes on the result only if the lease outlasted the work, and an error as what it means for the data. */
    <T> Mono<T> conclude(Mono<T> work) {
        return work.doOnSuccess(result -> tenure.requireUnbroken()).onErrorMap(error -> {
            Throwable cause = Failures.translate(error);
            if (!mayHaveChanged()) {
                return cause;
            }
            // An overload among the causes would read as "nothing was written".
            return new OutcomeUnknownException(
                    "The write may have landed, wholly or in part. " + cause.getMessage(),
                    cause instanceof OverloadedException ? cause.getCause() : cause);
        });
    }
}
