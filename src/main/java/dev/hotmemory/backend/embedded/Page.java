package dev.hotmemory.backend.embedded;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What one short read found of a long result.
 *
 * @param next reads the following page, in a snapshot of its own; null on the last
 */
record Page<T>(List<T> items, @Nullable Function<Reader, Page<T>> next) {
    /** A page ends once it has read this much. */
    static final int BYTES = 2 << 20;
}
