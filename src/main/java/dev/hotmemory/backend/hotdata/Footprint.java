package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.StateKey;
import java.util.Collections;
import java.util.HashSet;
import java.util.Set;

/**
 * What a commit depends on and what it changes.
 *
 * @param slots all that it expects something of
 * @param everything whether it may change any slot, as an erasure does
 */
record Footprint(Set<Slot> slots, Set<Slot> changed, boolean everything) {
    static final Footprint EVERYTHING = new Footprint(Set.of(), Set.of(), true);

    static Footprint of(Commit commit) {
        Set<Slot> changed = new HashSet<>();
        commit.keys().forEach(change -> changed.add(change.key()));
        Set<Slot> slots = new HashSet<>(changed);
        for (Commit.StateChange change : commit.states()) {
            slots.add(change.key());
            if (!(change instanceof Commit.Check)) {
                changed.add(change.key());
            }
        }
        return new Footprint(slots, changed, !commit.erasures().isEmpty());
    }

    boolean disturbs(Footprint other) {
        return everything || !Collections.disjoint(changed, other.slots);
    }

    boolean clashes(Footprint other) {
        return disturbs(other) || other.disturbs(this);
    }

    /** The read that shows whether the slots are as expected. */
    Lookup lookup() {
        Lookup lookup = Lookup.forCommit();
        for (Slot slot : slots) {
            if (slot instanceof RecordKey key) {
                lookup.heads().add(key);
            } else if (slot instanceof StateKey key) {
                lookup.states().add(key);
            }
        }
        return lookup;
    }
}
