package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.State;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * A search that has indexes of only some of its rows, and reads the others in parts. Reading costs far more than
 * scoring, so searches of the same extents run together.
 */
public record StreamedSearch(IndexSearch search, List<ScopeIndex.View> views, List<State> states) {
    /** Runs each search once, on its own views and all of the extents. The answers are in their order. */
    public static List<Found> runAll(List<StreamedSearch> searches, List<? extends Streamed> extents) {
        // BM25 needs the statistics of all rows before it can score any, so then the extents are read twice.
        List<StreamedSearch> byText =
                searches.stream().filter(one -> one.search.hasTerms()).toList();
        if (!byText.isEmpty()) {
            show(byText, extents, true, false, IndexSearch::countOnly);
        }
        boolean vectors = searches.stream().anyMatch(one -> one.search.hasVector());
        show(searches, extents, !byText.isEmpty(), vectors, (search, view) -> {
            Scoring part = search.select(view);
            if (!search.hasTerms()) {
                search.count(part);
            }
            search.rank(part);
        });
        return searches.stream().map(one -> one.finish(extents)).toList();
    }

    private static void show(
            List<StreamedSearch> searches,
            List<? extends Streamed> extents,
            boolean terms,
            boolean vectors,
            BiConsumer<IndexSearch, ScopeIndex.View> step) {
        searches.forEach(one -> one.views.forEach(view -> step.accept(one.search, view)));
        for (Streamed extent : extents) {
            extent.forEachPart(terms, vectors, view -> searches.forEach(one -> step.accept(one.search, view)));
        }
    }

    private Found finish(List<? extends Streamed> extents) {
        List<Lookup.Turns> around = search.aroundSeeds();
        if (!around.isEmpty()) {
            views.forEach(view -> search.addTurns(search.select(view), around));
            extents.forEach(extent -> search.addTurns(search.select(extent.turnsAt(around)), around));
        }
        return search.found(states);
    }
}
