package dev.hotmemory.backend;

import java.util.Set;

/** How a commit ended, unless it failed. */
public sealed interface Committed {
    /**
     * It is durable.
     *
     * @param erased how many revisions its erasures removed
     */
    record Applied(long erased) implements Committed {}

    /**
     * Nothing was written.
     *
     * @param lost the slots that were not as expected; empty if the whole snapshot is stale
     */
    record Conflict(Set<Slot> lost) implements Committed {}
}
