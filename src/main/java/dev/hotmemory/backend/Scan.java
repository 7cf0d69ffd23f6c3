package dev.hotmemory.backend;

import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which rows to stream.
 *
 * @param scopes these and all below them, each row once; empty for the whole store
 * @param forgetBefore if not null, only rows whose {@code forgetAfter} is before it
 * @param limit the most rows to emit
 * @param vectors whether rows carry their vectors
 */
public record Scan(
        List<Scope> scopes,
        Rows rows,
        Filter filter,
        Instant now,
        @Nullable Instant forgetBefore,
        long limit,
        boolean vectors) {
    /** Which revisions, in which order. */
    public enum Rows {
        /** Those listed at {@code now}, in the order of {@link MemoryRecord#NEWEST_FIRST}. */
        LISTED,
        /** Current ones, lapsed or not, in any order. */
        CURRENT,
        /** All, with the revisions of a key next to each other and rising. */
        EVERY
    }

    public static Scan of(List<Scope> scopes, Rows rows, Filter filter, Instant now) {
        return new Scan(scopes, rows, filter, now, null, Long.MAX_VALUE, false);
    }

    public Scan withForgetBefore(Instant time) {
        return new Scan(scopes, rows, filter, now, time, limit, vectors);
    }

    public Scan withLimit(long limit) {
        return new Scan(scopes, rows, filter, now, forgetBefore, limit, vectors);
    }

    public Scan withVectors() {
        return new Scan(scopes, rows, filter, now, forgetBefore, limit, true);
    }
}
