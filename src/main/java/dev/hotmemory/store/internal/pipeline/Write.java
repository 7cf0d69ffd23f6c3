package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One caller's change, all or nothing. It shares a flush with others and is planned again after a conflict.
 *
 * @param <T> the caller's answer
 */
public interface Write<T> {
    /** The one scope that it changes. */
    Scope scope();

    /** What it reads and may change. Writes that share a slot apply in the order of submission. */
    List<? extends Slot> claims();

    /** Names what else {@link #plan} reads. Whatever is left out costs a second round trip. */
    default void alsoRead(Lookup lookup) {}

    /** How many records it counts as, in a batch and in the queue. */
    default int records() {
        return claims().size();
    }

    /** Roughly how many bytes of text it holds. */
    default long bytes() {
        return 0;
    }

    /** Changes the workspace and nothing else. Throws to fail alone, leaving no trace. */
    T plan(Workspace workspace);

    /** What those who listen for changes are told once it is durable, if anything. */
    default @Nullable Change change(T answer, List<RecordId> written, List<RecordId> deleted) {
        return written.isEmpty() && deleted.isEmpty() ? null : new Change.Records(scope(), written, deleted);
    }

    /** Runs on the pipeline once the write is durable, whether or not its caller still listens. */
    default void applied(T answer) {}
}
