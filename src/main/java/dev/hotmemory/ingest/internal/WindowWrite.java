package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Remember;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.ArrayList;
import java.util.List;

/**
 * Stores a window's facts and marks it extracted, in one write. It stores nothing if another instance got there first,
 * or if a turn was edited or forgotten meanwhile; then the window is cut and extracted again.
 */
record WindowWrite(Window window, Remember facts) implements Write<List<Written>> {
    @Override
    public Scope scope() {
        return facts.scope();
    }

    @Override
    public List<Slot> claims() {
        List<Slot> claims = new ArrayList<>(facts.claims());
        claims.add(window.conversation().state());
        window.turns().forEach(turn -> claims.add(RecordKey.of(turn.id())));
        return claims;
    }

    @Override
    public void alsoRead(Lookup lookup) {
        facts.alsoRead(lookup);
    }

    @Override
    public long bytes() {
        return facts.bytes();
    }

    @Override
    public List<Written> plan(Workspace workspace) {
        StateKey state = window.conversation().state();
        Progress progress = Progress.parse(workspace.state(state));
        boolean intact = progress.extracted() == window.after()
                && window.turns().stream().allMatch(turn -> turn.equals(workspace.head(RecordKey.of(turn.id()))));
        if (!intact) {
            return List.of();
        }
        workspace.putState(
                state, progress.extractedTo(window.through()).claimed(0, 0).format());
        return facts.plan(workspace);
    }
}
