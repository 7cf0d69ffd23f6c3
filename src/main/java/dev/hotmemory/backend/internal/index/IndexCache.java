package dev.hotmemory.backend.internal.index;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.internal.process.SummedGauges;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;

/** The indexes of the scopes that were searched last, within a budget of bytes. */
public final class IndexCache<I extends CachedIndex> implements AutoCloseable {
    private static final int MAX_OVERSIZED = 1024;

    private final long budget;
    private final Disposable gauge;
    private final Timer loads;
    private final Map<Extent, I> indexes = new ConcurrentHashMap<>();
    /** What each index was last seen to take, least recently searched first. */
    private final Map<CachedIndex, Long> charges = new LinkedHashMap<>();
    /** Extents that did not fit, and would only flush the cache again, with the number of docs that was too many. */
    private final Map<Extent, Integer> oversized = new LinkedHashMap<>();

    private long bytes;

    /** @param meterPrefix such as {@code hotmemory.embedded} */
    public IndexCache(long budget, MeterRegistry meters, String meterPrefix) {
        this.budget = budget;
        this.gauge = SummedGauges.add(meters, meterPrefix + ".cache.size", "bytes", this::bytes);
        this.loads = meters.timer(meterPrefix + ".cache.loads");
    }

    /** A quarter of the heap, and less of a small one, where a full write queue needs its share. */
    public static long defaultBudget() {
        long heap = Runtime.getRuntime().maxMemory();
        return Math.min(heap / 4, Math.max(heap / 8, (heap - (192L << 20)) / 2));
    }

    public long budget() {
        return budget;
    }

    public synchronized long bytes() {
        return bytes;
    }

    public int size() {
        return indexes.size();
    }

    /** Times the building of indexes. */
    public Timer loads() {
        return loads;
    }

    /** The extent's index, if it has one. This does not count as a search. */
    public @Nullable I peek(Extent extent) {
        return indexes.get(extent);
    }

    /** The extent's index, if it has one, which is then the last to be evicted. */
    public synchronized @Nullable I use(Extent extent) {
        I index = indexes.get(extent);
        if (index != null) {
            charges.put(index, requireNonNull(charges.remove(index)));
        }
        return index;
    }

    /** Takes an index that is still to be loaded, unless its extent has one or is known not to fit. */
    public synchronized boolean add(I index) {
        boolean added = !oversized.containsKey(index.extent()) && indexes.putIfAbsent(index.extent(), index) == null;
        if (added) {
            charges.put(index, 0L);
        }
        return added;
    }

    /** Notes an index's new size and makes room for it, as far as indexes that are loaded can. Returns whether it is still in the cache. */
    public synchronized boolean charge(CachedIndex index) {
        long size = index.view().bytes();
        Long before = charges.replace(index, size);
        if (before == null) {
            return false;
        }
        bytes += size - before;
        if (size > budget) {
            evict(index);
            oversized.put(index.extent(), index.view().size());
            if (oversized.size() > MAX_OVERSIZED) {
                oversized.remove(oversized.keySet().iterator().next());
            }
        }
        // Searches wait for an index that is loading, and would each read the whole extent if it went.
        while (bytes > budget) {
            Optional<CachedIndex> eldest = charges.keySet().stream()
                    .filter(other -> !other.isLoading())
                    .findFirst();
            if (eldest.isEmpty()) {
                break;
            }
            evict(eldest.get());
        }
        return charges.containsKey(index);
    }

    public synchronized void evict(CachedIndex index) {
        Long charge = charges.remove(index);
        if (charge != null) {
            bytes -= charge;
            indexes.remove(index.extent());
        }
    }

    /** Lets an extent that has shrunk be cached again. */
    public synchronized void counted(Extent extent, long docs) {
        if (docs < oversized.getOrDefault(extent, 0)) {
            oversized.remove(extent);
        }
    }

    public void evictIf(Predicate<Scope> doomed) {
        indexes.values().stream()
                .filter(index -> doomed.test(index.extent().scope()))
                .forEach(this::evict);
    }

    @Override
    public void close() {
        gauge.dispose();
        evictIf(scope -> true);
    }
}
