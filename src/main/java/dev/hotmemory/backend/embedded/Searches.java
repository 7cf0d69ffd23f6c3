package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.State;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Finds or loads the indexes of a search's scopes, and runs it on the threads that suit its cost. */
final class Searches {
    private final Storage storage;
    private final IndexCache cache;
    private final Workers searchers;
    private final Workers scanners;
    private final Timer loads;
    private final Counter uncached;

    Searches(Storage storage, IndexCache cache, Workers searchers, Workers scanners, MeterRegistry meters) {
        this.storage = storage;
        this.cache = cache;
        this.searchers = searchers;
        this.scanners = scanners;
        this.loads = meters.timer("hotmemory.embedded.cache.loads");
        this.uncached = meters.counter("hotmemory.embedded.uncached.searches");
    }

    Mono<Found> search(Search search) {
        var sources = new Sources();
        return Flux.fromIterable(search.selection().scopes())
                .concatMap(scope ->
                        sources.add(new Extent(scope, search.selection().asOf() != null)))
                .then(Mono.defer(
                        () -> (sources.streamed.isEmpty() ? searchers : scanners).call(() -> run(search, sources))));
    }

    private Found run(Search search, Sources sources) {
        var query = new Query(search, storage, searchers);
        List<Scoring> cached = sources.cached.stream().map(query::select).toList();
        List<Extent> streamed = sources.streamed;
        boolean terms = !search.terms().isEmpty();
        // BM25 needs the statistics of all rows before it can score any, so then streamed rows are read twice.
        cached.forEach(query::count);
        if (terms) {
            streamed.forEach(extent -> stream(extent, true, false, view -> query.count(query.select(view))));
        }
        cached.forEach(query::rank);
        for (Extent extent : streamed) {
            uncached.increment();
            long docs = stream(extent, terms, search.vector() != null, view -> {
                Scoring chunk = query.select(view);
                if (!terms) {
                    query.count(chunk);
                }
                query.rank(chunk);
            });
            cache.counted(extent, docs);
        }
        List<Lookup.Turns> around = query.aroundSeeds();
        cached.forEach(scoring -> query.addTurns(scoring, around));
        if (!streamed.isEmpty() && !around.isEmpty()) {
            query.addTurns(query.select(turnsOf(streamed, around)), around);
        }
        List<State> states = search.states().isEmpty()
                ? List.of()
                : storage.read(reader -> States.read(reader.sql(), search.states()));
        return query.found(states);
    }

    /** Indexes an extent one chunk at a time, keeping none. Returns how many docs it has. */
    private long stream(Extent extent, boolean terms, boolean vectors, Consumer<ScopeIndex.View> visit) {
        long docs = 0;
        for (var chunks = new Chunks(storage, searchers, extent, terms, vectors); chunks.hasNext(); ) {
            var index = new ScopeIndex();
            Queue<Map<RecordKey, List<Analyzed>>> round = new ConcurrentLinkedQueue<>();
            chunks.nextRound(round::add);
            round.forEach(chunk -> chunk.forEach(index::put));
            ScopeIndex.View view = index.view();
            visit.accept(view);
            docs += view.size();
        }
        return docs;
    }

    /** An index of just the keys that have a turn at one of these places. */
    private ScopeIndex.View turnsOf(List<Extent> extents, List<Lookup.Turns> places) {
        boolean history = extents.get(0).history();
        var index = new ScopeIndex();
        for (Lookup.Turns turns : places) {
            if (extents.stream().anyMatch(extent -> extent.scope().covers(turns.scope()))) {
                index = storage.read(adding(index, turns, history));
            }
        }
        return index.view();
    }

    private static Function<Reader, ScopeIndex> adding(ScopeIndex index, Lookup.Turns turns, boolean history) {
        return reader -> {
            for (Stored turn : reader.turns(turns, true)) {
                RecordKey key = turn.row().key();
                if (history || turn.record().isCurrent()) {
                    index.put(key, Analyzed.ofKey(history ? reader.history(key, true) : List.of(turn), history, true));
                }
            }
            return index;
        };
    }

    /** Goes on if the search that began it is cancelled, since others may wait for it and the next will want it. */
    private void load(CachedIndex index) {
        scanners.execute(() -> {
            try {
                index.loaded().complete(loads.record(() -> fill(index)));
            } catch (RuntimeException | Error e) {
                cache.evict(index);
                index.loaded().completeExceptionally(Failures.of(e));
            }
        });
    }

    private boolean fill(CachedIndex index) {
        for (var chunks = new Chunks(storage, searchers, index.extent(), true, true); chunks.hasNext(); ) {
            chunks.nextRound(index::load);
            if (!cache.charge(index)) {
                return false;
            }
        }
        index.endLoad();
        return true;
    }

    /** Where one search finds each of its scopes. It holds on to about as much as the cache may, and streams the rest. */
    private final class Sources {
        private final List<ScopeIndex.View> cached = new ArrayList<>();
        private final List<Extent> streamed = new ArrayList<>();
        private long bytes;

        Mono<Boolean> add(Extent extent) {
            CachedIndex index = bytes < cache.budget() ? cache.acquire(extent, Searches.this::load) : null;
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
