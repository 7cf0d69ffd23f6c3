package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Row;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Where a search finds vectors as they were stored, for the rows whose rounding could change its result. */
public interface StoredVectors {
    /** For revisions that are {@link Revision#KEPT}. */
    StoredVectors KEPT = work -> work.accept(Revision::row);

    /** Lends the work a way to a revision's row with its vectors, which gives null if the row is gone. */
    void reading(Consumer<Function<Revision, @Nullable Row>> work);
}
