package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Lookup;
import java.util.List;
import java.util.function.Consumer;

/** An extent that a search has no index of, and so reads in parts. */
public interface Streamed {
    /** Indexes one part at a time, keeping none. A part need have terms and vectors only if they are asked for. */
    void forEachPart(boolean terms, boolean vectors, Consumer<ScopeIndex.View> visit);

    /** An index of just the keys that have a turn at one of these places. */
    ScopeIndex.View turnsAt(List<Lookup.Turns> places);
}
