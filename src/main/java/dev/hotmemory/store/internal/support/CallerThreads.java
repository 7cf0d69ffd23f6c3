package dev.hotmemory.store.internal.support;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Where callers' code runs: their subscribers and their models. Up to one thread a core drains a shared queue, so a
 * flush wakes few threads however many callers it answers. When the queue stops moving, because callers block, more
 * threads join. It is not Reactor's elastic pool, which callers may have filled with threads that wait for us.
 */
public final class CallerThreads {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int MAX_THREADS = CORES + 64;
    private static final long STALL_MILLIS = 10;

    private static final Queue<Runnable> TASKS = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger RUNNING = new AtomicInteger();
    private static final AtomicBoolean WATCHING = new AtomicBoolean();
    private static final Executor POOL = Executors.newCachedThreadPool(CallerThreads::daemon);
    private static final Executor AFTER_STALL =
            CompletableFuture.delayedExecutor(STALL_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

    public static final Scheduler SCHEDULER = Schedulers.fromExecutor(CallerThreads::execute);

    private CallerThreads() {}

    public static void execute(Runnable task) {
        TASKS.add(task);
        if (!addThread(CORES)) {
            watch();
        }
    }

    private static boolean addThread(int limit) {
        for (int running = RUNNING.get(); running < limit; running = RUNNING.get()) {
            if (RUNNING.compareAndSet(running, running + 1)) {
                POOL.execute(CallerThreads::drain);
                return true;
            }
        }
        return false;
    }

    private static void drain() {
        try {
            for (Runnable task = TASKS.poll(); task != null; task = TASKS.poll()) {
                task.run();
            }
        } finally {
            RUNNING.decrementAndGet();
            if (!TASKS.isEmpty() && !addThread(CORES)) {
                watch();
            }
        }
    }

    private static void watch() {
        if (!WATCHING.get() && WATCHING.compareAndSet(false, true)) {
            Runnable waiting = TASKS.peek();
            AFTER_STALL.execute(() -> {
                WATCHING.set(false);
                Runnable next = TASKS.peek();
                if (next != null) {
                    addThread(next == waiting ? MAX_THREADS : CORES);
                    watch();
                }
            });
        }
    }

    private static Thread daemon(Runnable work) {
        var thread = new Thread(work, "hotmemory-caller");
        thread.setDaemon(true);
        return thread;
    }
}
