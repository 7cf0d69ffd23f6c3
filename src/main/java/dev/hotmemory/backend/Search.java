package dev.hotmemory.backend;

import dev.hotmemory.value.Ranking;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One search, with every setting resolved. Episodes form one pool and the other kinds another; the filter's kinds say
 * which are wanted. A pool's candidates are the union of:
 *
 * <ul>
 *   <li>given a vector, its {@code depth} nearest rows by content, and unless the ranking is {@code VECTOR}, by cues;
 *   <li>given terms, its {@code depth} best rows by BM25, among those that have any of them;
 *   <li>its turns within {@code radius} places of one of the first {@code seeds} of the content or the BM25 list.
 * </ul>
 *
 * Each list breaks ties by id, except that {@code VECTOR} takes the newest first.
 *
 * @param text the query as the user wrote it, for a backend whose engine tokenizes for itself
 * @param terms the distinct {@link Terms} of the query; empty turns the text arm off
 * @param limit how many results the caller wants
 * @param apart whether each pool is ranked and limited by itself, and not the two together
 * @param states entries to read in the same round trip
 */
@SuppressWarnings("ArrayRecordComponent") // Searches are never compared.
public record Search(
        Selection selection,
        Ranking ranking,
        String text,
        List<String> terms,
        float @Nullable [] vector,
        int limit,
        boolean apart,
        int depth,
        int seeds,
        int radius,
        List<StateKey> states) {
    /** Whether it goes by both meaning and words. */
    public boolean comparesBoth() {
        return vector != null && !terms.isEmpty();
    }

    /** This search with the text arm off, unless that is its only one. */
    public Search withoutWords() {
        return comparesBoth()
                ? new Search(selection, ranking, text, List.of(), vector, limit, apart, depth, seeds, radius, states)
                : this;
    }

    @Override
    public String toString() {
        return "Search[" + ranking + ", limit " + limit + "]";
    }
}
