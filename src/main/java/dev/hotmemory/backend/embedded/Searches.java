package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.CachedIndex;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.backend.internal.index.IndexSearch;
import dev.hotmemory.backend.internal.index.Revision;
import dev.hotmemory.backend.internal.index.ScopeIndex;
import dev.hotmemory.backend.internal.index.StreamedSearch;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Finds or loads the indexes of a search's scopes, and runs it on the threads that suit its cost. */
final class Searches {
    private final Storage storage;
    private final IndexCache<CachedIndex> cache;
    private final Workers searchers;
    private final Workers scanners;
    private final UncachedSearches uncached;

    /** Where loads do not fit the cache together, the one that holds this goes on and the others wait. */
    private final ReentrantLock overdraft = new ReentrantLock();

    Searches(
            Storage storage, IndexCache<CachedIndex> cache, Workers searchers, Workers scanners, MeterRegistry meters) {
        this.storage = storage;
        this.cache = cache;
        this.searchers = searchers;
        this.scanners = scanners;
        this.uncached =
                new UncachedSearches(scanners, extent -> new UncachedExtent(storage, searchers, cache, extent), meters);
    }

    /**
     * A search takes its indexes only once it has a thread: under overload, evicted ones would fill the heap. It queues
     * with them only if it also has a scope to read from the file.
     */
    Mono<Found> search(Search search) {
        List<Extent> extents = search.selection().scopes().stream()
                .map(scope -> new Extent(scope, search.selection().asOf() != null))
                .toList();
        Supplier<Mono<Found>> start = () -> start(search, extents);
        return (isBrief(search, extents) ? searchers.callBriefly(start) : searchers.call(start))
                .flatMap(found -> found);
    }

    private boolean isBrief(Search search, List<Extent> extents) {
        List<ScopeIndex.View> views = extents.stream()
                .map(cache::peek)
                .filter(Objects::nonNull)
                .map(CachedIndex::view)
                .toList();
        return storage.readsAtOnce() && IndexSearch.isBrief(search, views);
    }

    /** Goes on here if the indexes are there, and otherwise on the thread that loads the last of them. */
    private Mono<Found> start(Search search, List<Extent> extents) {
        var sources = new Sources();
        return Flux.fromIterable(extents).concatMap(sources::add).then(Mono.defer(() -> run(search, sources)));
    }

    private Mono<Found> run(Search search, Sources sources) {
        Supplier<IndexSearch> begin = () -> new IndexSearch(search, this::readVectors, searchers);
        return sources.streamed.isEmpty()
                ? searchers.callHere(() -> begin.get().run(sources.cached, statesOf(search)))
                : uncached.search(
                        sources.streamed, () -> new StreamedSearch(begin.get(), sources.cached, statesOf(search)));
    }

    private List<State> statesOf(Search search) {
        return search.states().isEmpty()
                ? List.of()
                : storage.read(reader -> States.read(reader.sql(), search.states()));
    }

    private void readVectors(Consumer<Function<Revision, @Nullable Row>> work) {
        storage.read(reader -> {
            work.accept(reader::withVectors);
            return true;
        });
    }

    /** Null if the extent is known not to fit. */
    private @Nullable CachedIndex indexOf(Extent extent) {
        CachedIndex cached = cache.use(extent);
        if (cached != null) {
            return cached;
        }
        var created = new CachedIndex(extent);
        if (!cache.add(created)) {
            return cache.use(extent);
        }
        load(created);
        return created;
    }

    /** Goes on if the search that began it is cancelled, since others may wait for it and the next will want it. */
    private void load(CachedIndex index) {
        scanners.execute(() -> {
            try {
                index.loaded().complete(cache.loads().record(() -> fill(index))); // Runs the searches that wait.
                index.endLoad();
                cache.charge(index);
            } catch (RuntimeException | Error e) {
                cache.evict(index);
                index.loaded().completeExceptionally(Failures.of(e));
            } finally {
                if (overdraft.isHeldByCurrentThread()) {
                    overdraft.unlock();
                }
            }
        });
    }

    private boolean fill(CachedIndex index) {
        for (var chunks = new Chunks(storage, searchers, index.extent(), true, true); chunks.hasNext(); ) {
            chunks.nextRound(index::load);
            if (!cache.charge(index)) {
                return false;
            }
            if (cache.bytes() > cache.budget() && !overdraft.isHeldByCurrentThread()) {
                overdraft.lock();
            }
        }
        return true;
    }

    /** Where one search finds each of its scopes. It holds on to about as much as the cache may, and streams the rest. */
    private final class Sources {
        private final List<ScopeIndex.View> cached = new ArrayList<>();
        private final List<Extent> streamed = new ArrayList<>();
        private long bytes;

        Mono<Boolean> add(Extent extent) {
            CachedIndex index = bytes < cache.budget() ? indexOf(extent) : null;
            if (index == null) {
                return Mono.just(streamed.add(extent));
            }
            return Mono.fromFuture(index.loaded(), true).map(whole -> {
                if (!whole) {
                    return streamed.add(extent);
                }
                bytes += index.view().bytes();
                return cached.add(index.view());
            });
        }
    }
}
