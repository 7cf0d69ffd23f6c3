package dev.hotmemory.store.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A write from its submission to its one answer. */
final class Pending<T> {
    /** What a queued record costs beyond its text. */
    private static final long RECORD_BYTES = 256;

    final Write<T> write;
    final List<? extends Slot> claims;
    final Scope tenant;
    final Fence fence;
    final int records;
    final long bytes;
    long queuedAt;
    /** Whether it waited for room, instead of failing when there was none. */
    boolean patient;

    private final Consumer<T> onAnswer;
    private final Consumer<RefusedException> onRefusal;
    private final Consumer<Throwable> onError;
    private @Nullable Journal journal;
    private @Nullable T answer;
    private @Nullable Throwable failure;

    /** {@code onRefusal} gets a fault of this write alone, and {@code onError} every other failure. */
    Pending(
            Write<T> write,
            Fence fence,
            Consumer<T> onAnswer,
            Consumer<RefusedException> onRefusal,
            Consumer<Throwable> onError) {
        this.write = write;
        this.claims = write.claims();
        this.tenant = write.scope().tenant();
        this.fence = fence;
        this.records = Math.max(1, write.records());
        this.bytes = write.bytes() + RECORD_BYTES * records;
        this.onAnswer = onAnswer;
        this.onRefusal = onRefusal;
        this.onError = onError;
    }

    boolean erases() {
        return write instanceof Erase;
    }

    void declare(Lookup lookup) {
        for (Slot slot : claims) {
            if (slot instanceof RecordKey key) {
                lookup.heads().add(key);
            } else if (slot instanceof StateKey key) {
                lookup.states().add(key);
            }
        }
        write.alsoRead(lookup);
        fence.alsoRead(write.scope(), lookup);
    }

    /** Keeps the answer or the failure for when the commit is done. False if the write has to wait for a new snapshot. */
    boolean plan(Workspace workspace, long epoch, ChangeFeed changes) {
        failure = null;
        journal = changes.hasSubscribers() ? new Journal() : null;
        try {
            if (!erases()) {
                fence.check(write.scope(), epoch, workspace);
            }
            answer = workspace.attempt(write, journal);
        } catch (Workspace.Stale e) {
            return false;
        } catch (RuntimeException e) {
            failure = e;
        }
        return true;
    }

    /** Applies what was planned, and returns what tells the caller. */
    Runnable settle(ChangeFeed changes) {
        Throwable error = failure;
        if (error != null) {
            return error instanceof RefusedException refused
                    ? () -> onRefusal.accept(refused)
                    : () -> onError.accept(error);
        }
        T value = requireNonNull(answer);
        write.applied(value);
        Change change = journal == null ? null : journal.of(write, value);
        if (change != null) {
            changes.publish(change);
        }
        return () -> onAnswer.accept(value);
    }

    void fail(Throwable error) {
        CallerThreads.execute(() -> onError.accept(error));
    }
}
