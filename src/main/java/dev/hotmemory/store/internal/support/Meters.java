package dev.hotmemory.store.internal.support;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.internal.process.SummedGauges;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.Logger;
import reactor.util.Loggers;

/** Every meter of the core. No tag holds a user's text, a scope or a key. */
public final class Meters {
    private static final Logger LOG = Loggers.getLogger("dev.hotmemory");
    private static final String OK = "ok";

    private final MeterRegistry registry;
    private final Timers operations = new Timers("hotmemory.operation", "operation");
    private final Timers models = new Timers("hotmemory.model", "call");

    public Meters(MeterRegistry registry) {
        this.registry = registry;
    }

    public MeterRegistry registry() {
        return registry;
    }

    public <T> Mono<T> operation(String name, Supplier<Mono<T>> work) {
        return operations.time(name, work);
    }

    public <T> Flux<T> stream(String name, Supplier<Flux<T>> work) {
        return Flux.defer(() -> {
            Timers.Watch watch = operations.new Watch(name);
            return Flux.defer(work)
                    .doOnComplete(watch::succeed)
                    .doOnError(watch::fail)
                    .doOnCancel(watch::cancel);
        });
    }

    public <T> Mono<T> model(String call, Supplier<Mono<T>> work) {
        return models.time(call, work);
    }

    public void flushed(String reason, int records) {
        registry.summary("hotmemory.flush.records", "reason", reason).record(records);
    }

    public void retried(String reason) {
        registry.counter("hotmemory.retries", "reason", reason).increment();
    }

    /** Reports a queue until the result is disposed of. */
    public Disposable queue(LongSupplier records, LongSupplier bytes) {
        return Disposables.composite(
                SummedGauges.add(registry, "hotmemory.queue.records", null, records),
                SummedGauges.add(registry, "hotmemory.queue.bytes", null, bytes));
    }

    /** Counts and logs a failure that no caller gets as an error. */
    public void absorbed(String task, Throwable error) {
        registry.counter("hotmemory.failures", "task", task, "outcome", outcome(error))
                .increment();
        CallerThreads.execute(() -> LOG.warn("Failed: {}. {}", task, Failures.describe(error))); // Appenders block.
    }

    private static String outcome(Throwable error) {
        if (error instanceof OutcomeUnknownException) {
            return "unknown";
        }
        return error instanceof MemoryException
                ? error.getClass().getSimpleName().replace("Exception", "").toLowerCase(Locale.ROOT)
                : "error";
    }

    private final class Timers {
        private final String meter;
        private final String tag;
        private final Map<String, Timer> successes = new ConcurrentHashMap<>();
        private final Map<String, Timer> overloads = new ConcurrentHashMap<>();

        Timers(String meter, String tag) {
            this.meter = meter;
            this.tag = tag;
        }

        <T> Mono<T> time(String name, Supplier<Mono<T>> work) {
            return Mono.defer(() -> {
                var watch = new Watch(name);
                return Mono.defer(work)
                        .doOnSuccess(value -> watch.succeed())
                        .doOnError(watch::fail)
                        .doOnCancel(watch::cancel);
            });
        }

        private Timer timer(String name, String outcome) {
            return registry.timer(meter, tag, name, "outcome", outcome);
        }

        private final class Watch {
            private final String name;
            private final long start = registry.config().clock().monotonicTime();
            private boolean stopped;

            Watch(String name) {
                this.name = name;
            }

            void succeed() {
                stop(kept(successes, OK));
            }

            void fail(Throwable error) {
                stop(
                        error instanceof OverloadedException
                                ? kept(overloads, "overloaded")
                                : timer(name, outcome(error)));
            }

            /** For the outcomes that come by the hundred thousand. */
            private Timer kept(Map<String, Timer> timers, String outcome) {
                Timer known = timers.get(name);
                return known != null ? known : timers.computeIfAbsent(name, first -> timer(first, outcome));
            }

            void cancel() {
                if (!stopped) {
                    stop(timer(name, "cancelled"));
                }
            }

            private void stop(Timer timer) {
                stopped = true;
                timer.record(registry.config().clock().monotonicTime() - start, TimeUnit.NANOSECONDS);
            }
        }
    }
}
