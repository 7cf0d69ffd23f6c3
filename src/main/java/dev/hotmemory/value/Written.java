package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What became of one fact, draft or turn. */
public final class Written {
    /** The last two occur only in streams, and have no id. */
    public enum Outcome {
        CREATED,
        REVISED,
        UNCHANGED,
        /** The fact has been corrected since, and the correction stands. The id is the correction's. */
        OUTDATED,
        /** A blank turn. */
        SKIPPED,
        REFUSED
    }

    private final Outcome outcome;
    private final @Nullable RecordId id;
    private final @Nullable RefusedException cause;

    private Written(Outcome outcome, @Nullable RecordId id, @Nullable RefusedException cause) {
        this.outcome = outcome;
        this.id = id;
        this.cause = cause;
    }

    public static Written of(Outcome outcome, RecordId id) {
        return new Written(outcome, id, null);
    }

    public static Written skipped() {
        return new Written(Outcome.SKIPPED, null, null);
    }

    public static Written refused(RefusedException cause) {
        return new Written(Outcome.REFUSED, null, cause);
    }

    public Outcome outcome() {
        return outcome;
    }

    /** False for a skipped or refused item. */
    public boolean hasId() {
        return id != null;
    }

    /** The key's current revision after the write. Throws {@link IllegalStateException} unless {@link #hasId()}. */
    public RecordId id() {
        if (id == null) {
            throw new IllegalStateException("The item has no id: it was " + outcome, cause);
        }
        return id;
    }

    /** Why the item was refused. */
    public Optional<RefusedException> cause() {
        return Optional.ofNullable(cause);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Written that
                && outcome == that.outcome
                && Objects.equals(id, that.id)
                && Objects.equals(cause, that.cause);
    }

    @Override
    public int hashCode() {
        return Objects.hash(outcome, id);
    }

    @Override
    public String toString() {
        return "Written[" + outcome + (id == null ? "" : ", revision " + id.revision()) + "]";
    }
}
