package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.backend.internal.index.IndexSearch;
import dev.hotmemory.backend.internal.index.ScopeIndex;
import dev.hotmemory.backend.internal.index.StoredVectors;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Searches in this process the scopes that are searched often. Each search first asks the server what has changed in
 * them, so it sees every commit of every instance. No search waits for a load: the server answers until it is done.
 */
final class Mirrors implements AutoCloseable {
    private static final int ROWS_PER_STEP = 32;
    private static final int BRIEF_CHANGES = 16;
    private static final long MAX_CHANGED_BYTES = 32 << 20;

    private final Database database;
    private final Reads reads;
    private final IndexCache<Mirror> cache;
    private final Demand demand;
    private final Counter uncached;
    private final Workers workers = new Workers("postgres-search", Workers.CORES, Failures::of);

    /** One load at a time, so that loads take no more than one of the pool's connections. */
    private final AtomicBoolean loading = new AtomicBoolean();

    private final Disposable.Swap load = Disposables.swap();

    Mirrors(Database database, Reads reads, long cacheBytes, MeterRegistry meters) {
        this.database = database;
        this.reads = reads;
        this.cache = new IndexCache<>(cacheBytes, meters, "hotmemory.postgres");
        this.demand = new Demand(cache);
        this.uncached = meters.counter("hotmemory.postgres.uncached.searches");
    }

    /** Empty if the server has to do the search. */
    Mono<Found> search(Search search) {
        return searchHere(search).switchIfEmpty(Mono.fromRunnable(uncached::increment));
    }

    private Mono<Found> searchHere(Search search) {
        List<Scope> scopes = search.selection().scopes();
        List<Mirror> mirrors = search.selection().asOf() != null
                ? List.of()
                : scopes.stream()
                        .flatMap(scope -> ready(new Extent(scope, false)).stream())
                        .toList();
        if (mirrors.size() < scopes.size()) {
            return Mono.empty();
        }
        List<ObjectNode> requests = mirrors.stream().map(Mirror::request).toList();
        return changesSince(requests, search.states()).flatMap(answer -> {
            List<JsonNode> changes = answer.subList(0, mirrors.size());
            if (dropThoseBehind(mirrors, changes)) {
                return Mono.empty();
            }
            Supplier<Found> run = () -> new IndexSearch(search, StoredVectors.KEPT, workers)
                    .run(catchUp(mirrors, requests, changes), Rows.states(answer));
            boolean brief = IndexSearch.isBrief(
                            search, mirrors.stream().map(Mirror::view).toList())
                    && changes.stream().allMatch(change -> change.get("rows").size() <= BRIEF_CHANGES);
            return brief ? workers.callBriefly(run) : workers.call(run);
        });
    }

    private Mono<List<JsonNode>> changesSince(List<ObjectNode> mirrors, List<StateKey> states) {
        ObjectNode request =
                Requests.object().put("bytes", Math.min(MAX_CHANGED_BYTES, cache.budget() / 8) / mirrors.size());
        request.putArray("mirrors").addAll(mirrors);
        Requests.list(request, "states", states, Requests::key);
        return database.call("changes_since", request);
    }

    /** Evicts the mirrors that cannot catch up, and says whether there were any. */
    private boolean dropThoseBehind(List<Mirror> mirrors, List<JsonNode> changes) {
        List<Mirror> behind = IntStream.range(0, mirrors.size())
                .filter(i -> !changes.get(i).hasNonNull("rows"))
                .mapToObj(mirrors::get)
                .toList();
        behind.forEach(this::drop);
        return !behind.isEmpty();
    }

    private List<ScopeIndex.View> catchUp(List<Mirror> mirrors, List<ObjectNode> requests, List<JsonNode> changes) {
        List<ScopeIndex.View> views = new ArrayList<>();
        for (int i = 0; i < mirrors.size(); i++) {
            views.add(mirrors.get(i).catchUp(requests.get(i), changes.get(i)));
            cache.charge(mirrors.get(i));
        }
        return views;
    }

    private Optional<Mirror> ready(Extent extent) {
        boolean justified = demand.justifies(extent);
        Mirror mirror = cache.use(extent);
        if (mirror == null && justified && loading.compareAndSet(false, true)) {
            var created = new Mirror(extent);
            if (cache.add(created)) {
                load.replace(fill(created).subscribe());
            } else {
                loading.set(false);
            }
        }
        return Optional.ofNullable(mirror).filter(Mirror::isReady);
    }

    /** Never fails: the searches that the server answers meanwhile report what is wrong with it. */
    private Mono<Void> fill(Mirror mirror) {
        Timer.Sample start = Timer.start();
        Scan rows = Scan.of(List.of(mirror.extent().scope()), Scan.Rows.CURRENT, Filter.any(), Instant.EPOCH)
                .withVectors();
        return changesSince(List.of(mirror.request()), List.of())
                .doOnNext(answer -> mirror.startAt(answer.get(0)))
                .thenMany(reads.scan(rows))
                .buffer(ROWS_PER_STEP)
                .concatMap(some -> workers.call(() -> {
                    mirror.load(some);
                    return cache.charge(mirror);
                }))
                .all(kept -> kept)
                .onErrorReturn(false)
                .doOnNext(whole -> {
                    mirror.endLoad();
                    mirror.loaded().complete(whole);
                    if (!whole || !cache.charge(mirror)) {
                        drop(mirror);
                    }
                    loading.set(false);
                    start.stop(cache.loads());
                })
                .then();
    }

    private void drop(Mirror mirror) {
        cache.evict(mirror);
        demand.forget(mirror.extent());
    }

    @Override
    public void close() {
        try (workers;
                cache) {
            load.dispose();
        }
    }
}
