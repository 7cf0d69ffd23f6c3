package dev.hotmemory.backend;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One write: first the erasures, then the keys and the states. Each slot appears at most once.
 *
 * @param erasures scopes whose rows and state entries all go, with those of the scopes below; a commit that has any
 *     has no key changes, and expectations are checked before it erases
 * @param basis the {@link Snapshot#basis()} of the read that this was planned on; a snapshot may serve a second commit
 *     after the first lost a conflict
 */
public record Commit(
        List<Scope> erasures,
        List<KeyChange> keys,
        List<StateChange> states,
        @Nullable Object basis) {
    /**
     * What happens to one key.
     *
     * @param expected the current revision that the plan saw, or null for none. It still holds if the stored one has the
     *     same revision and the same {@code createdAt}, which tells it from one that was deleted and put again.
     * @param deletes whether all stored revisions go first; they are numbered from 1 to that of {@code expected}
     * @param replaced whole rows, vectors included, to store in place of those with the same ids; never with {@code deletes}
     * @param added new revisions in rising order; all but the last are superseded already
     */
    public record KeyChange(
            RecordKey key, @Nullable MemoryRecord expected, boolean deletes, List<Row> replaced, List<Row> added) {}

    /** What happens to one state entry, provided that it has {@code expectedVersion} (0 for absent) up to the commit. */
    public sealed interface StateChange {
        StateKey key();

        long expectedVersion();
    }

    /** Changes nothing. Nearly every commit checks one entry of the store, so checks must not queue behind each other. */
    public record Check(StateKey key, long expectedVersion) implements StateChange {}

    public record Put(State state, long expectedVersion) implements StateChange {
        @Override
        public StateKey key() {
            return state.key();
        }
    }

    public record Delete(StateKey key, long expectedVersion) implements StateChange {}
}
