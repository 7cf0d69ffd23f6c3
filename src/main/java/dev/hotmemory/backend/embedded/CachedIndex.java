package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An index that the writer keeps up to date, from the moment that its load begins. */
final class CachedIndex {
    private final Extent extent;
    private final CompletableFuture<Boolean> loaded = new CompletableFuture<>();
    private ScopeIndex index = new ScopeIndex();
    /** While loading: the keys that the writer has put, of which the load may have read an older state. */
    private @Nullable Set<RecordKey> written = new HashSet<>();

    private volatile ScopeIndex.View view = index.view();

    CachedIndex(Extent extent) {
        this.extent = extent;
    }

    Extent extent() {
        return extent;
    }

    /** Whether the load got to its end with the index still in the cache. */
    CompletableFuture<Boolean> loaded() {
        return loaded;
    }

    ScopeIndex.View view() {
        return view;
    }

    synchronized void load(Map<RecordKey, List<Analyzed>> chunk) {
        Set<RecordKey> newer = requireNonNull(written);
        chunk.forEach((key, revisions) -> {
            if (!newer.contains(key)) {
                index.put(key, revisions);
            }
        });
        view = index.view();
    }

    synchronized void endLoad() {
        written = null;
    }

    /** Searches see all of the changes or none. */
    synchronized void write(Map<RecordKey, List<Analyzed>> changes) {
        if (written != null) {
            written.addAll(changes.keySet());
        }
        changes.forEach(index::put);
        index = index.compacted();
        view = index.view();
    }
}
