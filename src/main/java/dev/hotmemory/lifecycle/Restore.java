package dev.hotmemory.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.internal.Turns;
import dev.hotmemory.ingest.internal.document.Manifest;
import dev.hotmemory.knowledge.internal.Consolidation;
import dev.hotmemory.store.internal.ArmSettings;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One item of an import as a write: a key with its revisions, or a state entry. It answers whether it stored anything. */
sealed interface Restore extends Write<Boolean> {
    /** Where the item starts. */
    long line();

    boolean restore(Workspace workspace);

    @Override
    default Boolean plan(Workspace workspace) {
        try {
            return restore(workspace);
        } catch (RefusedException refusal) {
            throw at(line(), refusal);
        }
    }

    static RefusedException at(long line, RefusedException refusal) {
        return new RefusedException("Line " + line + " of the import: " + refusal.getMessage(), refusal.getCause());
    }

    /** A key's whole history. It extends a stored history that it continues, and leaves one that has come as far. */
    record History(long line, List<Row> rows) implements Restore {
        @Override
        public Scope scope() {
            return rows.get(0).record().scope();
        }

        @Override
        public List<RecordKey> claims() {
            return List.of(rows.get(0).key());
        }

        @Override
        public void alsoRead(Lookup lookup) {
            lookup.histories().addAll(claims());
        }

        @Override
        public int records() {
            return rows.size();
        }

        @Override
        public long bytes() {
            return rows.stream()
                    .mapToLong(row -> Facts.bytes(row.record())
                            + (row.vector() == null ? 0 : (long) Float.BYTES * row.vector().length))
                    .sum();
        }

        @Override
        public boolean restore(Workspace workspace) {
            RecordKey key = rows.get(0).key();
            List<MemoryRecord> stored = workspace.history(key);
            for (int i = 0; i < Math.min(stored.size(), rows.size()); i++) {
                MemoryRecord imported = rows.get(i).record();
                RefusedException.require(
                        stored.get(i).isEpisode() == imported.isEpisode()
                                && Fingerprint.of(stored.get(i)).equals(Fingerprint.of(imported)),
                        "The store holds a different record under this key. To replace the scope, erase it first.");
            }
            if (stored.size() >= rows.size()) {
                workspace.repair(key);
                return false;
            }
            rows.forEach(workspace::put);
            return true;
        }
    }

    /** A state entry. A stored one is kept, except that a conversation's advances and a document's has to agree. */
    record Entry(long line, StateKey key, String value) implements Restore {
        /** Refuses a value that its readers could not read. */
        public Entry {
            try {
                if (Manifest.holds(key)) {
                    Manifest.check(key, value);
                } else if (Turns.holds(key)) {
                    value = Turns.merge(null, value);
                } else if (key.name().equals(ArmSettings.STATE_NAME)) {
                    value = ArmSettings.format(ArmSettings.parse(value));
                } else {
                    Consolidation.checkState(key, value);
                }
            } catch (RuntimeException e) { // Its message could quote the value.
                throw new RefusedException("The state's value is not one that an entry of its name can have");
            }
        }

        @Override
        public Scope scope() {
            return Scope.ofPath(key.path());
        }

        @Override
        public List<StateKey> claims() {
            return List.of(key);
        }

        @Override
        public long bytes() {
            return value.length();
        }

        @Override
        public boolean restore(Workspace workspace) {
            String stored = workspace.state(key);
            RefusedException.require(
                    stored == null || stored.equals(value) || !Manifest.holds(key),
                    "The store holds another version of this document. To replace it, delete it first.");
            String merged = Turns.holds(key) ? Turns.merge(stored, value) : requireNonNullElse(stored, value);
            workspace.putState(key, merged);
            return !merged.equals(stored);
        }

        @Override
        public @Nullable Change change(Boolean stored, List<RecordId> written, List<RecordId> deleted) {
            if (stored && key.name().equals(ArmSettings.STATE_NAME)) {
                return new Change.Configured(scope());
            }
            return stored ? Manifest.changeOf(key) : null;
        }
    }
}
