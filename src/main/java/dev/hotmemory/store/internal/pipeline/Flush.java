package dev.hotmemory.store.internal.pipeline;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.support.Connection;
import dev.hotmemory.store.internal.support.Embeddings;
import dev.hotmemory.store.internal.support.Permits;
import dev.hotmemory.store.internal.support.Retries;
import dev.hotmemory.value.Limits;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Takes one batch through read, plan, embed and commit, and answers each of its writes exactly once. */
final class Flush {
    /** An embedder that takes longer than this no longer holds back the next flush. */
    private static final Duration PARK_AFTER = Duration.ofMillis(25);

    /** What all flushes share. */
    record Context(
            Connection connection,
            @Nullable Embeddings embeddings,
            Cascade cascade,
            Clock clock,
            Scheduler scheduler,
            Retries retries,
            Permits commits,
            ChangeFeed changes) {}

    private final Context context;
    private final Batcher.Flight flight;
    private final KnownVectors vectors;
    private List<Pending<?>> unanswered;

    Flush(Context context, Batcher.Flight flight) {
        this.context = context;
        this.flight = flight;
        this.vectors = new KnownVectors(context.embeddings() != null);
        this.unanswered = flight.writes;
    }

    /** Never fails: an error goes to the writes that have no answer yet. */
    Mono<Void> run() {
        Retries retries = context.retries();
        Mono<Void> attempt = Mono.defer(() -> read(lookup()));
        // Nearly every flush lands at once, so the retry operators are built only after a failure, which they replay.
        return attempt.onErrorResume(first -> {
                    var replayed = new AtomicBoolean();
                    return Mono.defer(() -> replayed.getAndSet(true) ? attempt : Mono.<Void>error(first))
                            .retryWhen(retries.onConflict())
                            .retryWhen(retries.whenUnavailable())
                            .retryWhen(retries.whenOverloaded());
                })
                .doOnError(error -> {
                    flight.release(unanswered);
                    unanswered.forEach(write -> write.fail(error));
                })
                .onErrorComplete();
    }

    private Lookup lookup() {
        Lookup lookup = Lookup.forCommit();
        lookup.states().add(Fence.EPOCH);
        context.cascade().alsoRead(lookup);
        unanswered.forEach(write -> write.declare(lookup));
        return lookup;
    }

    private Mono<Void> read(Lookup lookup) {
        return context.connection()
                .call(backend -> backend.read(lookup).single())
                .publishOn(context.scheduler())
                .flatMap(snapshot -> new Round(lookup, snapshot).plan());
    }

    /** The work on one snapshot. After a conflict, the writes that did not lose still commit on it. */
    private final class Round {
        private final Lookup lookup;
        private final Snapshot snapshot;
        private final Instant now = Limits.requireTime(context.clock().instant());
        private final Set<Slot> stale = new HashSet<>();

        Round(Lookup lookup, Snapshot snapshot) {
            this.lookup = lookup;
            this.snapshot = snapshot;
        }

        Mono<Void> plan() {
            var workspace = new Workspace(lookup, snapshot, stale, vectors, context.cascade(), now);
            long epoch = Fence.epoch(workspace.state(Fence.EPOCH));
            List<Pending<?>> planned = new ArrayList<>(unanswered.size());
            List<Pending<?>> losers = new ArrayList<>();
            for (Pending<?> write : unanswered) {
                if (write.plan(workspace, epoch, context.changes())) {
                    planned.add(write);
                } else {
                    losers.add(write);
                    stale.addAll(write.claims); // Later writes to its other keys must stay behind it.
                }
            }
            if (lookup.addAll(workspace.missed())) {
                return read(lookup);
            }
            Set<String> texts = workspace.unembedded();
            if (texts.isEmpty()) {
                return commit(workspace, planned, losers);
            }
            return embed(texts)
                    .then(Mono.defer(() -> vectors.hasFailures() ? planAgain() : commit(workspace, planned, losers)));
        }

        private Mono<Void> planAgain() {
            return Mono.defer(this::plan).subscribeOn(context.scheduler());
        }

        private Mono<Void> embed(Set<String> texts) {
            Disposable parking =
                    context.scheduler().schedule(() -> flight.park(true), PARK_AFTER.toMillis(), TimeUnit.MILLISECONDS);
            return requireNonNull(context.embeddings())
                    .of(texts)
                    .doOnNext(vectors::learn)
                    .then()
                    .doOnTerminate(() -> {
                        parking.dispose();
                        flight.park(false);
                    });
        }

        private Mono<Void> commit(Workspace workspace, List<Pending<?>> planned, List<Pending<?>> losers) {
            return workspace
                    .toCommit()
                    .map(commit -> context.commits()
                            .run(context.connection()
                                    .call(backend -> backend.commit(commit).single())))
                    .orElseGet(() -> Mono.just(new Committed.Applied(0)))
                    .publishOn(context.scheduler())
                    .flatMap(outcome -> {
                        if (outcome instanceof Committed.Conflict conflict) {
                            boolean othersMayWin =
                                    !conflict.lost().contains(Fence.EPOCH) && stale.addAll(conflict.lost());
                            return othersMayWin ? plan() : conflict();
                        }
                        workspace.applied((Committed.Applied) outcome);
                        unanswered = losers;
                        flight.release(planned);
                        CallerThreads.executeAll(planned.stream()
                                .map(write -> write.settle(context.changes()))
                                .toList());
                        return losers.isEmpty() ? Mono.empty() : conflict();
                    });
        }

        private Mono<Void> conflict() {
            return Mono.error(new ConflictException("Other writers kept changing the same records"));
        }
    }
}
