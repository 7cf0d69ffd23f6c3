package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Batching;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.support.Meters;
import java.time.Duration;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Scheduler;

/**
 * Bounds what is accepted and decides when a flush starts.
 *
 * <p>A write is queued, then flying in a flush, then answered. It counts against the bounds until it is answered, and
 * can be withdrawn only while it is queued. Streams and bulk work wait for {@link #room()}. They may fill half the
 * bounds, which leaves the other half to lone writes, and they get the first of any room that is freed, so that lone
 * writes cannot starve them. All state is guarded by this monitor, which never runs I/O or a callback. Flushes start on
 * the scheduler.
 */
final class Batcher {
    /** How many flushes may wait for a slow embedder without holding back the others. */
    private static final int MAX_PARKED = 6;

    private static final int LEAST_SHARE = 16;
    /** How long an erasure waits for earlier writes. After that it goes first, and those in its scope are refused. */
    private static final Duration ERASURE_GRACE = Duration.ofSeconds(1);

    /** How long the next flush waits for the callers of the last one to take their answers. */
    private static final Duration LINGER = Duration.ofMillis(1);

    private final Batching settings;
    private final Scheduler scheduler;
    private final Meters meters;
    private final Function<Flight, Mono<Void>> flush;

    private final Disposable gauges;
    private final String full;

    private final Lanes lanes = new Lanes();
    private final Set<MonoSink<Void>> waitingForRoom = new LinkedHashSet<>();
    private final Sinks.Empty<Void> drained = Sinks.empty();
    private volatile int records;
    private volatile long bytes;
    private volatile int patientRecords;
    private volatile long patientBytes;
    private int flights;
    private int parked;
    private boolean wakeScheduled;
    private boolean timerSet;
    private boolean closing;

    Batcher(Batching settings, Scheduler scheduler, Meters meters, Function<Flight, Mono<Void>> flush) {
        this.settings = settings;
        this.scheduler = scheduler;
        this.meters = meters;
        this.flush = flush;
        this.full = "The write queue is full: it holds at most " + settings.queueRecords() + " records and "
                + settings.queueBytes() + " bytes";
        this.gauges = meters.queue(() -> records, () -> bytes);
    }

    /** The writes of one flush. */
    final class Flight {
        final List<Pending<?>> writes;
        private final String reason;
        private boolean isParked;
        private boolean hasLeft;

        private Flight(List<Pending<?>> writes, String reason) {
            this.writes = writes;
            this.reason = reason;
        }

        /** While it is parked, another flush may start in its place. */
        void park(boolean waiting) {
            synchronized (Batcher.this) {
                if (isParked != waiting) {
                    isParked = waiting;
                    parked += waiting ? 1 : -1;
                    wakeIfUseful();
                }
            }
        }

        /** Frees the writes' room. Call it before answering them, so that a caller can write again at once. */
        void release(List<Pending<?>> answered) {
            synchronized (Batcher.this) {
                answered.forEach(write -> count(write, -1));
                admitWaiting();
            }
        }
    }

    /** Queues the write, or throws. Unless it has waited for room, it is refused when the queue is full. */
    synchronized void offer(Pending<?> write, boolean waited) {
        if (closing) {
            throw new ClosedException();
        }
        boolean fits =
                records + write.records <= settings.queueRecords() && bytes + write.bytes <= settings.queueBytes();
        if (!fits && !waited && records > 0) {
            throw new OverloadedException(full);
        }
        write.queuedAt = write.erases() || !settings.interval().isZero() ? now() : 0;
        write.patient = waited;
        lanes.add(write);
        count(write, 1);
        if (write.erases()) {
            scheduler.schedule(this::startFlushes, ERASURE_GRACE.toNanos(), TimeUnit.NANOSECONDS);
        }
        wakeIfUseful();
    }

    synchronized void withdraw(Pending<?> write) {
        if (lanes.withdraw(write)) {
            count(write, -1);
            admitWaiting();
            wake();
        }
    }

    boolean hasRoom() {
        return Math.max(records, 2L * patientRecords) < settings.queueRecords()
                && Math.max(bytes, 2 * patientBytes) < settings.queueBytes();
    }

    Mono<Void> room() {
        return Mono.create(sink -> {
            if (mustWait(sink)) {
                sink.onCancel(() -> stopWaiting(sink));
            } else {
                sink.success();
            }
        });
    }

    /** Refuses new writes and completes when all are answered. What is still queued when patience ends fails. */
    Mono<Void> close() {
        synchronized (this) {
            closing = true;
            wake();
        }
        Disposable deadline =
                scheduler.schedule(this::failQueued, settings.patience().toMillis(), TimeUnit.MILLISECONDS);
        return drained.asMono().doOnTerminate(deadline::dispose).doOnTerminate(gauges::dispose);
    }

    private synchronized void failQueued() {
        for (Pending<?> write : lanes.queued()) {
            withdraw(write);
            write.fail(new ClosedException());
        }
    }

    private synchronized boolean mustWait(MonoSink<Void> sink) {
        return !hasRoom() && waitingForRoom.add(sink);
    }

    private synchronized void stopWaiting(MonoSink<Void> sink) {
        waitingForRoom.remove(sink);
    }

    /** One who is let in may write nothing, so an empty queue, which no later flush will follow, lets in everyone. */
    private void admitWaiting() {
        long places = records == 0
                ? Long.MAX_VALUE
                : Math.min(settings.queueRecords() - records, (settings.queueRecords() + 1L) / 2 - patientRecords);
        for (Iterator<MonoSink<Void>> line = waitingForRoom.iterator();
                line.hasNext() && hasRoom() && places-- > 0;
                line.remove()) {
            MonoSink<Void> sink = line.next();
            CallerThreads.execute(sink::success);
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Written under the monitor; volatile for those who only look.
    private void count(Pending<?> write, int sign) {
        records += sign * write.records;
        bytes += sign * write.bytes;
        if (write.patient) {
            patientRecords += sign * write.records;
            patientBytes += sign * write.bytes;
        }
    }

    private void wakeIfUseful() {
        if (lanes.hasErasure() || (hasFreeFlight() && lanes.records() > 0 && (!timerSet || isFull()))) {
            wake();
        }
    }

    private void wake() {
        if (!wakeScheduled) {
            wakeScheduled = true;
            scheduler.schedule(this::startFlushes);
        }
    }

    private void startFlushes() {
        for (Flight next = nextFlight(); next != null; next = nextFlight()) {
            Flight flight = next;
            meters.flushed(
                    flight.reason,
                    flight.writes.stream().mapToInt(write -> write.records).sum());
            flush.apply(flight).doOnTerminate(() -> landed(flight)).subscribe();
        }
        if (isDrained()) {
            drained.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
        }
    }

    private synchronized boolean isDrained() {
        return closing && flights == 0 && lanes.records() == 0;
    }

    /**
     * Callers often write again as soon as they are answered. The flight keeps its place until they have been, so that those writes join the next flush and do not sit out a whole one.
     */
    private void landed(Flight flight) {
        synchronized (this) {
            flight.park(false);
            lanes.landed(flight.writes);
        }
        if (flight.writes.size() == 1 || !settings.interval().isZero()) {
            leave(flight);
            return;
        }
        Disposable overdue = scheduler.schedule(() -> leave(flight), LINGER.toNanos(), TimeUnit.NANOSECONDS);
        CallerThreads.execute(() -> {
            overdue.dispose();
            leave(flight);
        });
    }

    private synchronized void leave(Flight flight) {
        if (!flight.hasLeft) {
            flight.hasLeft = true;
            flights--;
            if (closing || lanes.records() > 0) {
                wake();
            }
        }
    }

    private synchronized @Nullable Flight nextFlight() {
        wakeScheduled = false;
        List<Pending<?>> writes = lanes.hasErasure() ? lanes.takeErasure(now() - ERASURE_GRACE.toNanos()) : List.of();
        String reason = "erase";
        if (writes.isEmpty() && hasFreeFlight() && lanes.records() > 0) {
            reason = dueReason();
            writes = reason == null ? List.of() : lanes.take(share(), settings.maxBytes());
        }
        if (reason == null || writes.isEmpty()) {
            return null;
        }
        flights++;
        return new Flight(writes, reason);
    }

    /** The most records for the next flush. Flushes of one size overlap best: one is planned while another is stored. */
    private int share() {
        int even = flights == 0 || !settings.interval().isZero()
                ? Integer.MAX_VALUE
                : Math.max(LEAST_SHARE, (records - 1) / settings.concurrency() + 1);
        return Math.min(settings.maxRecords(), even);
    }

    /** Why a flush should start now. If it should not yet, sets the timer. */
    private @Nullable String dueReason() {
        if (isFull()) {
            return lanes.records() >= settings.maxRecords() ? "count" : "bytes";
        }
        if (closing || lanes.hasErasure()) {
            return closing ? "close" : "erase";
        }
        long wait = settings.interval().isZero()
                ? 0
                : lanes.oldestQueuedAt() + settings.interval().toNanos() - now();
        if (wait > 0 && !timerSet) {
            timerSet = true;
            scheduler.schedule(this::timerRang, wait, TimeUnit.NANOSECONDS);
        }
        return wait > 0 ? null : "interval";
    }

    private synchronized void timerRang() {
        timerSet = false;
        wake();
    }

    private boolean isFull() {
        return lanes.records() >= settings.maxRecords() || lanes.bytes() >= settings.maxBytes();
    }

    private boolean hasFreeFlight() {
        return flights - Math.min(parked, MAX_PARKED) < settings.concurrency();
    }

    private long now() {
        return scheduler.now(TimeUnit.NANOSECONDS);
    }
}
