package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.util.Logger;
import reactor.util.Loggers;

/** The indexes of the scopes that were searched last, within a budget of bytes. Other scopes cost a write nothing. */
final class IndexCache implements AutoCloseable {
    private static final Logger LOG = Loggers.getLogger(IndexCache.class);
    private static final int MAX_OVERSIZED = 1024;

    private final long budget;
    private final MeterRegistry meters;
    private final Gauge gauge;
    private final Map<Extent, CachedIndex> indexes = new ConcurrentHashMap<>();
    /** What each index was last seen to take, least recently searched first. */
    private final Map<CachedIndex, Long> charges = new LinkedHashMap<>();
    /** Extents that did not fit, and would only flush the cache again, with the number of docs that was too many. */
    private final Map<Extent, Integer> oversized = new LinkedHashMap<>();

    private long bytes;

    IndexCache(long budget, MeterRegistry meters) {
        this.budget = budget;
        this.meters = meters;
        this.gauge = Gauge.builder("hotmemory.embedded.cache.size", this, IndexCache::bytes)
                .baseUnit("bytes")
                .register(meters);
    }

    long budget() {
        return budget;
    }

    synchronized long bytes() {
        return bytes;
    }

    /** The extent's index, which is handed to {@code load} if it is new. Null if the extent is known not to fit. */
    @Nullable
    CachedIndex acquire(Extent extent, Consumer<CachedIndex> load) {
        CachedIndex index;
        synchronized (this) {
            index = indexes.get(extent);
            if (index != null) {
                charges.put(index, requireNonNull(charges.remove(index)));
                return index;
            }
            if (oversized.containsKey(extent)) {
                return null;
            }
            index = new CachedIndex(extent);
            indexes.put(extent, index);
            charges.put(index, 0L);
        }
        load.accept(index);
        return index;
    }

    /** Notes an index's new size and makes room for it. Returns whether it is still in the cache. */
    synchronized boolean charge(CachedIndex index) {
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
        while (bytes > budget) {
            evict(charges.keySet().iterator().next());
        }
        return charges.containsKey(index);
    }

    synchronized void evict(CachedIndex index) {
        Long charge = charges.remove(index);
        if (charge != null) {
            bytes -= charge;
            indexes.remove(index.extent());
        }
    }

    /** Lets an extent that has shrunk be cached again. */
    synchronized void counted(Extent extent, long docs) {
        if (docs < oversized.getOrDefault(extent, 0)) {
            oversized.remove(extent);
        }
    }

    /** Brings every index up to a transaction that has just become durable. */
    void update(Transaction committed) {
        if (indexes.isEmpty()) {
            return;
        }
        try {
            for (Scope erased : committed.erased()) {
                evictIf(scope -> scope.covers(erased) || erased.covers(scope));
            }
            Map<CachedIndex, Map<RecordKey, List<Analyzed>>> changes = new HashMap<>();
            committed
                    .heads()
                    .forEach(
                            (key, head) -> route(key, false, () -> head.stream().toList(), changes));
            committed.keys().forEach(key -> route(key, true, () -> committed.history(key), changes));
            changes.forEach((index, keys) -> {
                index.write(keys);
                charge(index);
            });
        } catch (RuntimeException | Error e) {
            evictIf(scope -> true);
            LOG.warn("The search cache was emptied, as it could not follow a commit", Failures.of(e));
        }
    }

    /** Adds a key's new state to the changes of each index that covers it. */
    private void route(
            RecordKey key,
            boolean history,
            Supplier<List<Stored>> rows,
            Map<CachedIndex, Map<RecordKey, List<Analyzed>>> changes) {
        List<Analyzed> analyzed = null;
        for (Scope scope = key.scope(); scope != null; scope = scope.parent().orElse(null)) {
            CachedIndex index = indexes.get(new Extent(scope, history));
            if (index != null) {
                analyzed = analyzed != null ? analyzed : Analyzed.ofKey(rows.get(), history, true);
                changes.computeIfAbsent(index, unused -> new LinkedHashMap<>()).put(key, analyzed);
            }
        }
    }

    private void evictIf(Predicate<Scope> doomed) {
        indexes.values().stream()
                .filter(index -> doomed.test(index.extent().scope()))
                .forEach(this::evict);
    }

    @Override
    public void close() {
        meters.remove(gauge);
        evictIf(scope -> true);
    }
}
