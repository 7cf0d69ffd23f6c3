package dev.hotmemory.backend.embedded;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** Daemon threads that share one queue. Handing them work takes no lock, so an event loop may do it. */
final class Workers implements AutoCloseable {
    private final ThreadPoolExecutor threads;

    Workers(String name, int count) {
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

    static Thread daemon(String name, Runnable task) {
        var thread = new Thread(task, "hotmemory-embedded-" + name);
        thread.setDaemon(true);
        return thread;
    }

    void execute(Runnable task) {
        threads.execute(task);
    }

    /** Runs the work on subscription, unless that is cancelled first. Never interrupts it. */
    <T> Mono<T> call(Supplier<T> work) {
        return Mono.create(sink -> {
            var cancelled = new AtomicBoolean();
            sink.onCancel(() -> cancelled.set(true));
            execute(() -> {
                if (cancelled.get()) {
                    return;
                }
                T result;
                try {
                    result = work.get();
                } catch (RuntimeException | Error e) {
                    sink.error(Failures.of(e));
                    return;
                }
                sink.success(result);
            });
        });
    }

    /** Does the parts from 0 to {@code parts} on the calling thread, helped by whichever of these threads are idle. */
    void share(int parts, IntConsumer work) {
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
