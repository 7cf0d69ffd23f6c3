package dev.hotmemory.store.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Slot;
import dev.hotmemory.value.Scope;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The queued writes, in one lane for each tenant. A batch takes from the lanes in turn, so no tenant starves another.
 *
 * <p>A write stays behind while one of its slots is claimed by a flush under way or by an earlier write that stayed
 * behind. An erasure travels alone and divides its lane: nothing passes it, and it waits for what came before it.
 * Not thread-safe.
 */
final class Lanes {
    /** Bounds the search for a write that can go, behind a crowd that waits for one key. */
    private static final int MAX_SKIPPED = 5000;

    private final Map<Scope, Lane> lanes = new LinkedHashMap<>();
    private final Set<Pending<?>> erasures = new LinkedHashSet<>();
    private final Set<Slot> claimed = new HashSet<>();
    private @Nullable Scope erasing;
    private int records;
    private long bytes;

    private static final class Lane {
        final Set<Pending<?>> queued = new LinkedHashSet<>();
        int flying;
    }

    int records() {
        return records;
    }

    long bytes() {
        return bytes;
    }

    boolean hasErasure() {
        return !erasures.isEmpty();
    }

    long oldestQueuedAt() {
        return lanes.values().stream()
                .filter(lane -> !lane.queued.isEmpty())
                .mapToLong(lane -> lane.queued.iterator().next().queuedAt)
                .min()
                .orElseThrow();
    }

    List<Pending<?>> queued() {
        return lanes.values().stream().flatMap(lane -> lane.queued.stream()).toList();
    }

    void add(Pending<?> write) {
        lanes.computeIfAbsent(write.tenant, tenant -> new Lane()).queued.add(write);
        if (write.erases()) {
            erasures.add(write);
        }
        count(write, 1);
    }

    /** False if a flush has taken it already. */
    boolean withdraw(Pending<?> write) {
        Lane lane = lanes.get(write.tenant);
        if (lane == null || !lane.queued.remove(write)) {
            return false;
        }
        erasures.remove(write);
        count(write, -1);
        dropIfIdle(write.tenant, lane);
        return true;
    }

    /** An erasure whose turn has come, or that was queued by {@code overdueAt} and waits no longer. */
    List<Pending<?>> takeErasure(long overdueAt) {
        if (erasing == null) {
            for (Pending<?> erasure : erasures) {
                Lane lane = laneOf(erasure);
                if (erasure.queuedAt <= overdueAt
                        || (lane.flying == 0 && lane.queued.iterator().next().equals(erasure))) {
                    erasing = erasure.tenant;
                    lane.flying++;
                    withdraw(erasure);
                    return List.of(erasure);
                }
            }
        }
        return List.of();
    }

    /** Takes writes until either limit is reached or none can go. */
    List<Pending<?>> take(int maxRecords, long maxBytes) {
        List<Pending<?>> batch = new ArrayList<>();
        Set<Slot> held = new HashSet<>();
        List<Scope> served = new ArrayList<>();
        Iterator<Map.Entry<Scope, Lane>> unvisited = lanes.entrySet().iterator();
        Deque<Cursor> again = new ArrayDeque<>();
        long leastRecords = (long) records - maxRecords;
        long leastBytes = bytes - maxBytes;
        while (records > leastRecords && bytes > leastBytes && (unvisited.hasNext() || !again.isEmpty())) {
            Cursor cursor;
            if (unvisited.hasNext()) {
                Map.Entry<Scope, Lane> lane = unvisited.next();
                served.add(lane.getKey());
                cursor = new Cursor(lane.getValue(), held);
            } else {
                cursor = again.remove();
            }
            Pending<?> write = cursor.take();
            if (write != null) {
                batch.add(write);
                count(write, -1);
                again.add(cursor);
            }
        }
        if (unvisited.hasNext()) {
            served.forEach(tenant -> lanes.put(tenant, requireNonNull(lanes.remove(tenant))));
        }
        batch.forEach(write -> claimed.addAll(write.claims));
        return batch;
    }

    void landed(List<Pending<?>> batch) {
        for (Pending<?> write : batch) {
            write.claims.forEach(claimed::remove);
            Lane lane = laneOf(write);
            lane.flying--;
            dropIfIdle(write.tenant, lane);
            if (write.erases()) {
                erasing = null;
            }
        }
    }

    private Lane laneOf(Pending<?> write) {
        return requireNonNull(lanes.get(write.tenant));
    }

    private void count(Pending<?> write, int sign) {
        records += sign * write.records;
        bytes += sign * write.bytes;
    }

    private void dropIfIdle(Scope tenant, Lane lane) {
        if (lane.flying == 0 && lane.queued.isEmpty()) {
            lanes.remove(tenant);
        }
    }

    /** One batch's way through one lane. */
    private final class Cursor {
        private final Lane lane;
        private final Iterator<Pending<?>> writes;
        private final Set<Slot> held;
        private int skipped;

        Cursor(Lane lane, Set<Slot> held) {
            this.lane = lane;
            this.writes = lane.queued.iterator();
            this.held = held;
        }

        @Nullable
        Pending<?> take() {
            while (writes.hasNext() && skipped < MAX_SKIPPED) {
                Pending<?> write = writes.next();
                if (write.erases() || write.tenant.equals(erasing)) {
                    return null;
                }
                if (isFree(write)) {
                    writes.remove();
                    lane.flying++;
                    return write;
                }
                held.addAll(write.claims);
                skipped++;
            }
            return null;
        }

        private boolean isFree(Pending<?> write) {
            for (Slot slot : write.claims) {
                if (claimed.contains(slot) || held.contains(slot)) {
                    return false;
                }
            }
            return true;
        }
    }
}
