package dev.hotmemory.backend.internal.index;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** An index that its backend loads in chunks, and may write to from the moment that the load begins. */
public class CachedIndex {
    private final Extent extent;
    private final CompletableFuture<Boolean> loaded = new CompletableFuture<>();
    private ScopeIndex index = new ScopeIndex();
    /** While loading: the keys that were written, of which the load may have read an older state. */
    private volatile @Nullable Set<RecordKey> written = new HashSet<>();

    private volatile ScopeIndex.View view = index.view();

    public CachedIndex(Extent extent) {
        this.extent = extent;
    }

    public Extent extent() {
        return extent;
    }

    /** Whether the load got to its end with the index still in the cache. */
    public CompletableFuture<Boolean> loaded() {
        return loaded;
    }

    public ScopeIndex.View view() {
        return view;
    }

    public synchronized void load(Map<RecordKey, List<Analyzed>> chunk) {
        Set<RecordKey> newer = requireNonNull(written);
        chunk.forEach((key, revisions) -> {
            if (!newer.contains(key)) {
                index.put(key, revisions);
            }
        });
        view = index.view();
    }

    boolean isLoading() {
        return written != null;
    }

    /** From here on it may be evicted. */
    public synchronized void endLoad() {
        written = null;
    }

    public synchronized Set<RecordKey> keys() {
        return index.keys();
    }

    /** Searches see all of the changes or none. */
    public synchronized void write(Map<RecordKey, List<Analyzed>> changes) {
        Set<RecordKey> newer = written;
        if (newer != null) {
            newer.addAll(changes.keySet());
        }
        changes.forEach(index::put);
        index = index.compacted();
        view = index.view();
    }
}
