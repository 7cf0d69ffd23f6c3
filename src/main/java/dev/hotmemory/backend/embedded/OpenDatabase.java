package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.CachedIndex;
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** An open backend: its storage, its cache, and which threads do what, so that no quick call waits for a slow one. */
final class OpenDatabase implements AutoCloseable {
    private final Storage storage;
    private final Workers lookups = new Workers("embedded-lookup", Math.min(4, Workers.CORES), Failures::of);
    private final Workers searchers = new Workers("embedded-search", Workers.CORES, Failures::of);
    private final Workers scanners = new Workers("embedded-scan", Math.min(4, Workers.CORES), Failures::of);
    private final IndexCache<CachedIndex> cache;
    private final Searches searches;
    private final Writer writer;
    private final Upkeep upkeep;

    private OpenDatabase(Storage storage, Upkeep upkeep, long cacheBytes, MeterRegistry meters) {
        this.storage = storage;
        this.upkeep = upkeep;
        this.cache = new IndexCache<>(cacheBytes, meters, "hotmemory.embedded");
        this.searches = new Searches(storage, cache, searchers, scanners, meters);
        this.writer = new Writer(storage, upkeep, committed -> CacheUpdates.apply(committed, cache));
    }

    /** Blocks. On failure it leaves nothing open. */
    static OpenDatabase open(@Nullable Path file, long cacheBytes, Opening opening) {
        Storage storage = Storage.open(file);
        try {
            var upkeep = new Upkeep(storage);
            storage.run(sql -> {
                Schema.ensure(sql);
                upkeep.recover(sql);
                Schema.adopt(sql, opening.space());
            });
            return new OpenDatabase(storage, upkeep, cacheBytes, opening.meters());
        } catch (RuntimeException | Error e) {
            storage.close();
            throw e;
        }
    }

    /** Blocks. */
    void adopt(@Nullable EmbeddingSpace space) {
        writer.run(sql -> Schema.adopt(sql, space)).toFuture().join();
    }

    Mono<Snapshot> read(Lookup lookup) {
        return lookups.call(() -> storage.read(reader -> Lookups.read(reader, lookup)));
    }

    Mono<Committed> commit(Commit commit) {
        return writer.commit(commit);
    }

    Flux<Row> scan(Scan scan) {
        return paged(reader -> Scans.firstPage(reader, scan));
    }

    Flux<State> states(@Nullable Scope within, String namePrefix) {
        return paged(reader -> States.firstPage(reader, within, namePrefix));
    }

    Flux<Count> count(List<Scope> scopes, Instant now) {
        return scanners.call(() -> Counts.of(storage, scopes, now)).flatMapIterable(counts -> counts);
    }

    Mono<Found> search(Search search) {
        return searches.search(search);
    }

    Mono<Void> compact() {
        return writer.run(upkeep::compact);
    }

    /** A page is short, so it may share the threads of lookups. */
    private <T> Flux<T> paged(Function<Reader, Page<T>> first) {
        return page(first)
                .expand(page -> page.next() == null ? Mono.empty() : page(page.next()))
                .concatMapIterable(Page::items, 1);
    }

    private <T> Mono<Page<T>> page(Function<Reader, Page<T>> read) {
        return lookups.call(() -> storage.read(read));
    }

    /** Blocks. */
    @Override
    public void close() {
        try (lookups;
                searchers;
                scanners;
                cache) {
            writer.close();
        }
    }
}
