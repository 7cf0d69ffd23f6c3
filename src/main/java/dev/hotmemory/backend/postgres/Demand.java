package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.IndexCache;
import java.util.LinkedHashMap;
import java.util.Map;

/** Says which scopes are searched often enough to pay for an index, whose load costs the server several searches. */
final class Demand {
    private static final int REMEMBERED = 10_000;
    private static final int SEARCHES_WITH_ROOM = 2;
    private static final int SEARCHES_TO_EVICT = 4;

    private final IndexCache<?> cache;

    /** Least recently searched first. */
    private final Map<Extent, Integer> searches = new LinkedHashMap<>();

    Demand(IndexCache<?> cache) {
        this.cache = cache;
    }

    /** Notes a search. In a full cache, a scope's searches count only if they follow each other before it would be evicted. */
    synchronized boolean justifies(Extent extent) {
        int indexes = Math.max(1, cache.size());
        boolean full = cache.bytes() + cache.bytes() / indexes > cache.budget();
        int count = requireNonNullElse(searches.remove(extent), 0) + 1;
        searches.put(extent, Math.min(count, SEARCHES_TO_EVICT));
        while (searches.size() > (full ? indexes + 1 : REMEMBERED)) {
            searches.remove(searches.keySet().iterator().next());
        }
        return count >= (full ? SEARCHES_TO_EVICT : SEARCHES_WITH_ROOM);
    }

    /** Has a scope earn its index anew. */
    synchronized void forget(Extent extent) {
        searches.remove(extent);
    }
}
