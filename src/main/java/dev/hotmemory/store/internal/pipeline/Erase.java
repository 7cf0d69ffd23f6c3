package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.function.LongSupplier;

/** Removes a scope and all below it, and stops the work that began there before. It answers with the revisions removed. */
public final class Erase implements Write<LongSupplier> {
    private final Scope scope;
    private final List<StateKey> spared;
    private final Fence.Erasure announced;

    Erase(Scope scope, List<StateKey> spared, Fence.Erasure announced) {
        this.scope = scope;
        this.spared = spared;
        this.announced = announced;
    }

    @Override
    public Scope scope() {
        return scope;
    }

    @Override
    public List<StateKey> claims() {
        return List.of(Fence.tombstone(scope));
    }

    @Override
    public void alsoRead(Lookup lookup) {
        lookup.states().addAll(spared);
    }

    @Override
    public LongSupplier plan(Workspace workspace) {
        announced.begin();
        String epoch = Long.toString(Fence.epoch(workspace.state(Fence.EPOCH)) + 1);
        workspace.putState(Fence.EPOCH, epoch);
        workspace.putState(Fence.tombstone(scope), epoch);
        spared.forEach(key -> workspace.putState(key, workspace.state(key)));
        return workspace.erase(scope);
    }

    @Override
    public Change change(LongSupplier answer, List<RecordId> written, List<RecordId> deleted) {
        return new Change.Emptied(scope);
    }
}
