package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.value.MemoryRecord;
import org.jspecify.annotations.Nullable;

/** Keeps derived records in step with what they were derived from, in the very write that changes that. */
public interface Cascade {
    /** Names what {@link #follow} reads first. Every flush reads it, so it must be next to nothing. */
    void alsoRead(Lookup lookup);

    /**
     * Runs as the last part of a write's plan, for each put or delete that it made. Its own changes are not followed.
     *
     * @param before the key's current revision before that, if it had one
     * @param after its current revision after the whole write, if it has one
     */
    void follow(Workspace workspace, @Nullable MemoryRecord before, @Nullable MemoryRecord after);
}
