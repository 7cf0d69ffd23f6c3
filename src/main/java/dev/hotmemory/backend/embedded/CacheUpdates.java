package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.CachedIndex;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.value.Scope;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import reactor.util.Logger;
import reactor.util.Loggers;

/** Brings the cached indexes up to each transaction as it becomes durable. A scope without one costs a write nothing. */
final class CacheUpdates {
    private static final Logger LOG = Loggers.getLogger(CacheUpdates.class);

    private final IndexCache<CachedIndex> cache;
    private final Map<CachedIndex, Map<RecordKey, List<Analyzed>>> changes = new HashMap<>();

    private CacheUpdates(IndexCache<CachedIndex> cache) {
        this.cache = cache;
    }

    /** Does not fail. */
    static void apply(Transaction committed, IndexCache<CachedIndex> cache) {
        try {
            if (cache.size() > 0) {
                new CacheUpdates(cache).apply(committed);
            }
        } catch (RuntimeException | Error e) {
            cache.evictIf(scope -> true);
            LOG.warn("The search cache was emptied, as it could not follow a commit", Failures.of(e));
        }
    }

    private void apply(Transaction committed) {
        for (Scope erased : committed.erased()) {
            cache.evictIf(scope -> scope.covers(erased) || erased.covers(scope));
        }
        committed
                .heads()
                .forEach((key, head) -> route(key, false, () -> head.stream().toList()));
        committed.keys().forEach(key -> route(key, true, () -> committed.history(key)));
        changes.forEach((index, keys) -> {
            index.write(keys);
            cache.charge(index);
        });
    }

    /** Adds a key's new state to the changes of each index that covers it. */
    private void route(RecordKey key, boolean history, Supplier<List<Stored>> rows) {
        List<Analyzed> analyzed = null;
        for (Scope scope = key.scope(); scope != null; scope = scope.parent().orElse(null)) {
            CachedIndex index = cache.peek(new Extent(scope, history));
            if (index != null) {
                analyzed = analyzed != null ? analyzed : Stored.analyzed(rows.get(), history, true);
                changes.computeIfAbsent(index, unused -> new LinkedHashMap<>()).put(key, analyzed);
            }
        }
    }
}
