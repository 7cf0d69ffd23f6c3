package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Marks when a piece of work began, so that it cannot write to a scope that was erased since.
 *
 * <p>The store counts its erasures in one state entry, the epoch, which every commit checks. An erasure leaves a
 * tombstone with its number under a hash of the scope. A fence learns the epoch with its work's first read, and reads
 * tombstones only once the epoch has moved. Until that first read it follows this instance's own erasures.
 */
public final class Fence {
    public static final StateKey EPOCH = StateKey.ofStore("erasures");

    private @Nullable Erasure lastBeforeStart;
    private List<Scope> erasedBeforeFirstRead = List.of();
    private long epoch;
    private volatile boolean overtaken;

    Fence(Erasure lastBeforeStart) {
        this.lastBeforeStart = lastBeforeStart;
    }

    /** This instance's erasures, each linked to the next. One that no fence can reach is garbage. */
    static final class Erasure {
        private final @Nullable Scope scope;
        private volatile boolean begun;
        private volatile @Nullable Erasure next;

        Erasure(@Nullable Scope scope) {
            this.scope = scope;
        }

        Erasure followedBy(Scope erased) {
            var following = new Erasure(erased);
            next = following;
            return following;
        }

        void begin() {
            begun = true;
        }
    }

    static StateKey tombstone(Scope scope) {
        return StateKey.ofStore("erased/" + Text.sha256(scope.path()));
    }

    static long epoch(@Nullable String stored) {
        return stored == null ? 0 : Long.parseLong(stored);
    }

    /** Takes the epoch from a read of {@link #EPOCH}, if this is the work's first. */
    public void pin(Snapshot snapshot) {
        pin(epoch(snapshot.state(EPOCH).map(State::value).orElse(null)));
    }

    private synchronized void pin(long current) {
        if (lastBeforeStart == null) {
            return;
        }
        for (Erasure erasure = lastBeforeStart.next; erasure != null; erasure = erasure.next) {
            if (erasure.begun && erasure.scope != null) {
                erasedBeforeFirstRead = Stream.concat(erasedBeforeFirstRead.stream(), Stream.of(erasure.scope))
                        .toList();
            }
        }
        lastBeforeStart = null;
        epoch = current;
    }

    void alsoRead(Scope scope, Lookup lookup) {
        if (overtaken) {
            tombstonesOver(scope).forEach(lookup.states()::add);
        }
    }

    /** Refuses if the scope was erased since the work began. */
    synchronized void check(Scope scope, long current, Workspace workspace) {
        pin(current);
        boolean erased = false;
        for (Scope earlier : erasedBeforeFirstRead) {
            erased |= earlier.covers(scope);
        }
        if (current != epoch) {
            overtaken = true;
            erased |= tombstonesOver(scope)
                            .filter(tombstone -> epoch(workspace.state(tombstone)) > epoch)
                            .count()
                    > 0;
        }
        RefusedException.require(!erased, "The scope was erased after this work began");
    }

    private static Stream<StateKey> tombstonesOver(Scope scope) {
        return Stream.concat(
                Stream.of(tombstone(scope)), scope.parent().stream().flatMap(Fence::tombstonesOver));
    }
}
