package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Row;

/**
 * A revision as its backend hands it to an index.
 *
 * @param rowId by which the backend finds its vectors again, or {@link #KEPT}
 */
public record Revision(long rowId, Row row) {
    /** Has the index keep the vectors, for a backend that cannot fetch them during a search. */
    public static final long KEPT = -1;
}
