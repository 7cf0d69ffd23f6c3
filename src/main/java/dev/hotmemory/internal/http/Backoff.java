package dev.hotmemory.internal.http;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.util.retry.Retry;

/**
 * When to try again: waits double from {@code first} up to {@code max}, with jitter, and are never shorter than the
 * server's {@code Retry-After}.
 *
 * @param attempts counts the first one too
 * @param deadline for all attempts and waits together
 */
public record Backoff(int attempts, Duration first, Duration max, Duration deadline) {
    private static final double JITTER = 0.25;

    public Backoff {
        RefusedException.require(attempts > 0, "There must be at least one attempt");
        RefusedException.require(
                !first.isNegative() && max.compareTo(first) >= 0,
                "A backoff's first wait must be from zero up to its longest");
        RefusedException.require(deadline.compareTo(Duration.ZERO) > 0, "A deadline must be positive");
    }

    public Backoff withDeadline(Duration deadline) {
        return new Backoff(attempts, first, max, deadline);
    }

    /**
     * Repeats an attempt while it fails with an {@link HttpFailure} that is {@code passing}. Signals the last failure
     * itself when attempts or time run out, and at once if the server's wait would pass the deadline.
     *
     * @param attempt is given the time left, for {@link Request#within}
     */
    public <T> Mono<T> retry(Function<Duration, Mono<T>> attempt, Predicate<HttpFailure> passing) {
        return Mono.defer(() -> {
            Duration end = now().plus(deadline);
            var notBefore = new AtomicReference<>(now());
            return Mono.defer(() -> attempt.apply(until(end)))
                    .retryWhen(Retry.backoff(attempts - 1L, first)
                            .maxBackoff(max)
                            .jitter(JITTER)
                            .filter(error -> error instanceof HttpFailure failure
                                    && passing.test(failure)
                                    && failure.retryAfter().compareTo(until(end)) < 0)
                            .doBeforeRetry(
                                    signal -> notBefore.set(now().plus(((HttpFailure) signal.failure()).retryAfter())))
                            .doAfterRetryAsync(signal -> Mono.defer(
                                            () -> Mono.delay(until(requireNonNull(notBefore.get()))))
                                    .then(Mono.defer(
                                            () -> until(end).isZero() ? Mono.error(signal.failure()) : Mono.empty())))
                            .onRetryExhaustedThrow((spec, signal) -> signal.failure()));
        });
    }

    private static Duration until(Duration time) {
        Duration left = time.minus(now());
        return left.isNegative() ? Duration.ZERO : left;
    }

    /** The scheduler's monotonic time, which a test can make virtual. */
    private static Duration now() {
        return Duration.ofNanos(Schedulers.parallel().now(TimeUnit.NANOSECONDS));
    }
}
