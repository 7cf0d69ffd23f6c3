package dev.hotmemory.backend.internal;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.internal.process.CallerThreads;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Daemon threads that share one queue. Handing them work takes no lock, so an event loop may do it. */
public final class Workers implements AutoCloseable {
    /** How many threads it takes to use the machine. */
    public static final int CORES =
            Math.min(16, Math.max(2, Runtime.getRuntime().availableProcessors()));

    private final ThreadPoolExecutor threads;
    private final Function<Throwable, MemoryException> failures;

    /** @param failures names what the work throws */
    public Workers(String name, int count, Function<Throwable, MemoryException> failures) {
        this.failures = failures;
        threads = new ThreadPoolExecutor(
                count,
                count,
                0,
                TimeUnit.SECONDS,
                new LinkedTransferQueue<>(),
                task -> daemon(name, task),
                // Work that arrives after the close still has to end its subscription, which it does with "closed".
                (task, pool) -> daemon(name, task).start());
        threads.prestartAllCoreThreads();
    }

    public static Thread daemon(String name, Runnable task) {
        var thread = new Thread(task, "hotmemory-" + name);
        thread.setDaemon(true);
        return thread;
    }

    public void execute(Runnable task) {
        threads.execute(task);
    }

    /** Runs the work on subscription, unless that is cancelled first. Never interrupts it. */
    public <T> Mono<T> call(Supplier<T> work) {
        return call(threads, work);
    }

    /** The same for work that costs no more than a change of threads. It runs on the thread that takes its answer to the caller. */
    public <T> Mono<T> callBriefly(Supplier<T> work) {
        return call(CallerThreads::execute, work);
    }

    /** The same on the subscriber's thread, which must be one that may block. */
    public <T> Mono<T> callHere(Supplier<T> work) {
        return call(Runnable::run, work);
    }

    private <T> Mono<T> call(Executor executor, Supplier<T> work) {
        return Mono.create(sink -> {
            var cancelled = new AtomicBoolean();
            sink.onCancel(() -> cancelled.set(true));
            executor.execute(() -> {
                if (cancelled.get()) {
                    return;
                }
                T result;
                try {
                    result = work.get();
                } catch (RuntimeException | Error e) {
                    sink.error(failures.apply(e));
                    return;
                }
                sink.success(result);
            });
        });
    }

    /** Does the parts from 0 to {@code parts} on the calling thread, helped by whichever of these threads are idle. */
    public void share(int parts, IntConsumer work) {
        var next = new AtomicInteger();
        var unfinished = new AtomicInteger(parts);
        var done = new CompletableFuture<Void>();
        Runnable help = () -> {
            try {
                for (int part = next.getAndIncrement(); part < parts; part = next.getAndIncrement()) {
                    work.accept(part);
                    if (unfinished.decrementAndGet() == 0) {
                        done.complete(null);
                    }
                }
            } catch (RuntimeException | Error e) {
                done.completeExceptionally(e);
            }
        };
        for (int helpers = Math.min(parts, threads.getCorePoolSize()) - 1; helpers > 0; helpers--) {
            execute(help);
        }
        help.run();
        done.join();
    }

    /** Lets the queued work finish, without waiting for it. */
    @Override
    public void close() {
        threads.shutdown();
    }
}
