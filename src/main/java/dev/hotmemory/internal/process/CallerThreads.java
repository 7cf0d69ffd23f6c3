package dev.hotmemory.internal.process;

import java.util.List;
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
 * Where callers' code runs: their subscribers and their models. A crew of up to one thread a core drains a shared queue,
 * so a flush wakes few threads however many callers it answers. When the queue stops moving, because callers block, a
 * new crew takes over. It is not Reactor's elastic pool, which callers may have filled with threads that wait for us.
 */
public final class CallerThreads {
    private static final int CORES = Runtime.getRuntime().availableProcessors();
    private static final int MAX_THREADS = CORES + 128;
    private static final long STALL_MILLIS = 10;

    private static final Queue<Runnable> TASKS = new ConcurrentLinkedQueue<>();
    private static final AtomicInteger THREADS = new AtomicInteger();
    private static final AtomicBoolean WATCHING = new AtomicBoolean();
    private static final Executor POOL = Executors.newCachedThreadPool(Member::new);
    private static final Executor AFTER_STALL =
            CompletableFuture.delayedExecutor(STALL_MILLIS, TimeUnit.MILLISECONDS, Runnable::run);

    public static final Scheduler SCHEDULER = Schedulers.fromExecutor(CallerThreads::execute);

    /** For one answer: a thread of these that has it already goes on with it. */
    public static final Scheduler UNLESS_THERE = Schedulers.fromExecutor(task -> {
        if (Thread.currentThread() instanceof Member) {
            task.run();
        } else {
            execute(task);
        }
    });

    /** Counts the threads of the crew on duty. Those of an earlier one leave when their task ends. */
    private static volatile AtomicInteger crew = new AtomicInteger();

    private CallerThreads() {}

    public static void execute(Runnable task) {
        TASKS.add(task);
        staff();
    }

    /** Queues them all before it wakes a thread, which would otherwise run dry and have to be woken again. */
    public static void executeAll(List<Runnable> tasks) {
        TASKS.addAll(tasks);
        staff();
    }

    private static void staff() {
        AtomicInteger onDuty = crew;
        for (int size = onDuty.get(); size < CORES; size = onDuty.get()) {
            if (onDuty.compareAndSet(size, size + 1)) {
                THREADS.incrementAndGet();
                POOL.execute(() -> drain(onDuty));
                break;
            }
        }
        watch();
    }

    private static void drain(AtomicInteger own) {
        try {
            for (Runnable task = TASKS.poll(); task != null; task = own.equals(crew) ? TASKS.poll() : null) {
                task.run();
            }
        } finally {
            own.decrementAndGet();
            THREADS.decrementAndGet();
            if (!TASKS.isEmpty()) {
                staff();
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
                    if (next == waiting && crew.get() == CORES && THREADS.get() + CORES <= MAX_THREADS) {
                        crew = new AtomicInteger();
                    }
                    staff();
                }
            });
        }
    }

    private static final class Member extends Thread {
        Member(Runnable work) {
            super(work, "hotmemory-caller");
            setDaemon(true);
        }
    }
}
