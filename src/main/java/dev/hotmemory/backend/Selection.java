package dev.hotmemory.backend;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a search ranks: at most one revision of each key, which must then match the filter.
 *
 * <p>A key whose current revision is lapsed at {@code now} has none. Otherwise, without {@code asOf}, it is the current
 * revision. With it, it is the highest revision that had begun by then, provided that it had not ended. A revision
 * begins at its {@code validFrom}; without one, revision 1 has always begun and a later one begins at its {@code createdAt}.
 *
 * @param scopes these and all below them; not empty, and none covers another
 */
public record Selection(
        List<Scope> scopes,
        Filter filter,
        Instant now,
        @Nullable Instant asOf) {
    public Selection {
        RefusedException.require(!scopes.isEmpty(), "A read needs at least one scope");
        scopes = Scope.outermost(scopes);
        asOf = asOf == null ? null : Limits.requireTime(asOf);
    }

    public boolean covers(Scope scope) {
        return scopes.stream().anyMatch(outer -> outer.covers(scope));
    }
}
