package dev.hotmemory.store;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What {@link Store#search} looks for. Start from {@link #of}. The scopes, the filter and the time apply before the limit.
 *
 * @param asOf if not null, searches the revision of each key that was valid then, instead of the current one
 */
public record SearchQuery(
        String text,
        List<Scope> scopes,
        Filter filter,
        int limit,
        Ranking ranking,
        @Nullable Instant asOf) {
    public SearchQuery {
        requireNonNull(text, "text");
        scopes = List.copyOf(scopes);
    }

    /** The best 10 records of any kind, in the scopes or below them, by {@link Ranking#HYBRID}. */
    public static SearchQuery of(String text, Scope... scopes) {
        return new SearchQuery(text, List.of(scopes), Filter.any(), 10, Ranking.HYBRID, null);
    }

    public SearchQuery withFilter(Filter filter) {
        return new SearchQuery(text, scopes, requireNonNull(filter), limit, ranking, asOf);
    }

    public SearchQuery withLimit(int limit) {
        return new SearchQuery(text, scopes, filter, limit, ranking, asOf);
    }

    public SearchQuery withRanking(Ranking ranking) {
        return new SearchQuery(text, scopes, filter, limit, requireNonNull(ranking), asOf);
    }

    public SearchQuery withAsOf(Instant asOf) {
        return new SearchQuery(text, scopes, filter, limit, ranking, requireNonNull(asOf));
    }

    @Override
    public String toString() {
        return "SearchQuery[" + ranking + ", limit " + limit + "]";
    }
}
