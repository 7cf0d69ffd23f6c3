package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.backend.internal.index.ScopeIndex;
import dev.hotmemory.backend.internal.index.Streamed;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;

/** An extent that does not fit the cache, as searches read it from the file. */
final class UncachedExtent implements Streamed {
    private final Storage storage;
    private final Workers helpers;
    private final IndexCache<?> cache;
    private final Extent extent;

    UncachedExtent(Storage storage, Workers helpers, IndexCache<?> cache, Extent extent) {
        this.storage = storage;
        this.helpers = helpers;
        this.cache = cache;
        this.extent = extent;
    }

    @Override
    public void forEachPart(boolean terms, boolean vectors, Consumer<ScopeIndex.View> visit) {
        long docs = 0;
        for (var chunks = new Chunks(storage, helpers, extent, terms, vectors); chunks.hasNext(); ) {
            var index = new ScopeIndex();
            Queue<Map<RecordKey, List<Analyzed>>> round = new ConcurrentLinkedQueue<>();
            chunks.nextRound(round::add);
            round.forEach(chunk -> chunk.forEach(index::put));
            ScopeIndex.View view = index.view();
            visit.accept(view);
            docs += view.size();
        }
        cache.counted(extent, docs);
    }

    @Override
    public ScopeIndex.View turnsAt(List<Lookup.Turns> places) {
        var index = new ScopeIndex();
        for (Lookup.Turns turns : places) {
            if (extent.scope().covers(turns.scope())) {
                storage.read(reader -> keysAt(reader, turns)).forEach(index::put);
            }
        }
        return index.view();
    }

    private Map<RecordKey, List<Analyzed>> keysAt(Reader reader, Lookup.Turns turns) {
        Map<RecordKey, List<Analyzed>> keys = new HashMap<>();
        for (Stored turn : reader.turns(turns, true)) {
            RecordKey key = turn.row().key();
            if (extent.history() || turn.record().isCurrent()) {
                List<Stored> rows = extent.history() ? reader.history(key, true) : List.of(turn);
                keys.put(key, Stored.analyzed(rows, extent.history(), true));
            }
        }
        return keys;
    }
}
