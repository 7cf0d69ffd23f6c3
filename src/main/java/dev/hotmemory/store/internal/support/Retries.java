package dev.hotmemory.store.internal.support;

import dev.hotmemory.error.ConflictException;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.util.retry.Retry;
import reactor.util.retry.RetryBackoffSpec;

/** When to try again. Each kind of failure has its own budget, so waiting out an overload uses up no retry. */
public final class Retries {
    private static final int WHEN_UNAVAILABLE = 3;
    private static final int ON_CONFLICT = 200;

    private final Duration patience;
    private final Scheduler timer;
    private final Meters meters;

    public Retries(Duration patience, Scheduler timer, Meters meters) {
        this.patience = patience;
        this.timer = timer;
        this.meters = meters;
    }

    /** Plans again after other writers. Create one for each subscription, as with the others. */
    public Retry onConflict() {
        return backoff("conflict", ON_CONFLICT, Duration.ofMillis(2), Duration.ofMillis(100))
                .jitter(1)
                .filter(ConflictException.class::isInstance);
    }

    public Retry whenUnavailable() {
        return backoff("unavailable", WHEN_UNAVAILABLE, Duration.ofMillis(100), Duration.ofSeconds(1))
                .filter(error ->
                        error instanceof UnavailableException && notNow(error).isEmpty());
    }

    /** Defers while the patience lasts, for at least as long as the service asked. */
    public Retry whenOverloaded() {
        long deadline = timer.now(TimeUnit.MILLISECONDS) + patience.toMillis();
        return backoff("overloaded", Long.MAX_VALUE, Duration.ofMillis(100), Duration.ofSeconds(4))
                .filter(error -> notNow(error)
                        .filter(wait -> timer.now(TimeUnit.MILLISECONDS) + wait.toMillis() < deadline)
                        .isPresent())
                .doBeforeRetryAsync(
                        signal -> Mono.delay(notNow(signal.failure()).orElseThrow(), timer)
                                .then());
    }

    private RetryBackoffSpec backoff(String reason, long retries, Duration first, Duration longest) {
        return Retry.backoff(retries, first)
                .maxBackoff(longest)
                .scheduler(timer)
                .doBeforeRetry(signal -> meters.retried(reason))
                .onRetryExhaustedThrow((spec, signal) -> signal.failure());
    }

    private static Optional<Duration> notNow(Throwable error) {
        boolean settled = error instanceof OutcomeUnknownException || error instanceof RefusedException;
        return settled ? Optional.empty() : OverloadedException.within(error).map(OverloadedException::retryAfter);
    }
}
