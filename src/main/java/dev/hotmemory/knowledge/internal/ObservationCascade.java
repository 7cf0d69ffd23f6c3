package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.store.internal.pipeline.Cascade;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.MemoryRecord;
import org.jspecify.annotations.Nullable;

/** Deletes an observation in the write that changes or deletes one of its sources. */
public final class ObservationCascade implements Cascade {
    /** Exists once the store has had an observation. Until then a write reads nothing for their sake but this. */
    static final StateKey IN_USE = StateKey.ofStore("observations");

    static void turnOn(Workspace workspace) {
        workspace.putState(IN_USE, "on");
    }

    static void dropObservations(Workspace workspace, RecordKey fact) {
        Ledger.of(workspace)
                .observationsOf(fact)
                .forEach(observation -> workspace.delete(RecordKey.of(observation.id())));
    }

    @Override
    public void alsoRead(Lookup lookup) {
        lookup.states().add(IN_USE);
    }

    @Override
    public void follow(Workspace workspace, @Nullable MemoryRecord before, @Nullable MemoryRecord after) {
        if (after != null && after.isObservation()) {
            turnOn(workspace); // An import brings observations, but none of the store's own entries.
        }
        if (before != null
                && before.isStated()
                && workspace.state(IN_USE) != null
                && (after == null || !Mark.digest(before).equals(Mark.digest(after)))) {
            RecordKey fact = RecordKey.of(before.id());
            dropObservations(workspace, fact);
            workspace.putState(
                    Mark.key(fact), null); // Also makes this write lose to a consolidation that it has not seen.
        }
    }
}
