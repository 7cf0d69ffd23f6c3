package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.hotdata.Claims.Claim;
import dev.hotmemory.backend.hotdata.Claims.Sight;
import dev.hotmemory.error.OverloadedException;
import java.time.Duration;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.util.Logger;
import reactor.util.Loggers;

/**
 * One claim to the lease, from its first write to its release.
 *
 * <p>The service has no compare-and-set, so this is Lamport's bakery with a short cut. A writer stores a claim with
 * ticket 0, and only then reads the claims. If it is alone, it holds the lease: whoever comes later sees it. If not, it
 * stores a ticket above all that it saw, and holds the lease once no claim has a lower one. As everyone waits for
 * ticket 0, it covers both a writer that is choosing and one that took the short cut.
 *
 * <p>The claim is renewed while it has users. One that may have expired, even briefly, is never trusted again.
 */
final class Tenure {
    private static final Logger LOG = Loggers.getLogger(Tenure.class);

    private final Claims claims;
    private final Lease.Times times;
    private final Duration patience;
    private final String id;
    private final Mono<Void> claimed;
    private final Gate<Tenure> oneWriteAtATime = new Gate<>((a, b) -> true);
    private final Sinks.Empty<Void> turn = Sinks.empty();
    private final Sinks.Empty<Void> over = Sinks.empty();
    private final Sinks.Empty<Void> released = Sinks.empty();
    private final Disposable.Swap idleTimer = Disposables.swap();
    private final Disposable.Composite chores = Disposables.composite(idleTimer);

    // Guarded by this, under which nothing is signalled.
    private long ticket;
    private long expires;
    private boolean held;
    private boolean renewable = true;
    private boolean lapsed;
    private boolean yielding;
    private boolean ended;
    private int users;
    private int plans;

    Tenure(Claims claims, Lease.Times times, Duration patience) {
        this.claims = claims;
        this.times = times;
        this.patience = patience;
        this.id = claims.newId();
        this.expires = claims.now() + times.term().toMillis();
        this.claimed = oneWriteAtATime
                .run(this, claims.write(Claims.row(new Claim(id, 0, expires), Write.Mode.REPEATABLE_INSERT)))
                .doOnError(error -> lapse())
                .doOnSuccess(done -> keepRenewing())
                .cache();
    }

    /** Admits new work, unless the lease is about to be given up. */
    synchronized boolean enter() {
        return !yielding && resume();
    }

    /** Admits the commit of a read that was admitted. */
    synchronized boolean resume() {
        boolean admitted = !ended && millisLeft() > 0;
        users += admitted ? 1 : 0;
        return admitted;
    }

    /** Lets a user count once more, for work that may outlast it. */
    synchronized void retain() {
        users++;
    }

    void leave() {
        synchronized (this) {
            users--;
        }
        idleTimer.update(Mono.delay(times.idle()).subscribe(tick -> endIf(() -> true)));
        endIfDone();
    }

    /** Counts the snapshots that may yet be committed. A handover waits for them, though only while the lease is not idle. */
    synchronized void addPlans(int count) {
        plans += count;
    }

    /** Ends this at once if it can serve no more work, and completes when it has ended. */
    Mono<Void> over() {
        endIfDone();
        return patiently(over.asMono());
    }

    synchronized boolean isOver() {
        return ended;
    }

    /** Completes once the claim is withdrawn, or at once if a write may still land under it. */
    Mono<Void> close() {
        endIf(() -> true);
        return isOver() ? released.asMono() : Mono.empty();
    }

    /** Runs a query that reads the claims too, and again if need be, until it has run while the lease was held. */
    <T> Mono<T> read(Mono<T> query, Function<T, Sight> sight) {
        return claimed.then(Mono.defer(() -> {
            Mono<T> inTurn = patiently(turn.asMono()).then(Mono.defer(() -> read(query, sight)));
            boolean heldBefore;
            synchronized (this) {
                heldBefore = held;
                if (ticket > 0 && !held) {
                    return inTurn;
                }
            }
            return query.flatMap(answer -> saw(sight.apply(answer), heldBefore) ? Mono.just(answer) : inTurn);
        }));
    }

    /** Completes when a write may be sent, which is when the claim will outlast it by the margin. */
    Mono<Void> permit() {
        long margin = times.margin().toMillis();
        return Mono.defer(() -> millisLeft() >= margin
                ? Mono.empty()
                : renewIfDue()
                        .then(Mono.defer(() -> millisLeft() >= margin ? Mono.empty() : Mono.error(lapsedError()))));
    }

    void requireUnbroken() {
        if (millisLeft() <= 0) {
            throw lapsedError();
        }
    }

    private boolean saw(Sight sight, boolean heldBefore) {
        requireUnbroken();
        boolean alone = sight.rivals().isEmpty();
        synchronized (this) {
            if (held) {
                yielding |= sight.contested();
                return heldBefore || (alone && ticket == 0);
            }
            if (ticket > 0) {
                return false;
            }
            held = alone;
            ticket = alone
                    ? 0
                    : sight.rivals().stream().mapToLong(Claim::ticket).max().orElse(0) + 1;
        }
        if (alone) {
            turn.tryEmitEmpty();
        } else {
            queue();
        }
        return alone;
    }

    private void queue() {
        Mono<Sight> look = claims.look().doOnNext(sight -> requireUnbroken());
        Mono<Sight> first = oneWriteAtATime
                .run(this, Mono.defer(this::rewrite))
                .thenMany(look.expand(sight ->
                        isFirst(sight) ? Mono.empty() : Mono.delay(times.poll()).then(look)))
                .last();
        chores.add(first.subscribe(
                sight -> {
                    synchronized (this) {
                        held = true;
                    }
                    turn.tryEmitEmpty();
                },
                error -> {
                    lapse();
                    turn.tryEmitError(error);
                }));
    }

    private synchronized boolean isFirst(Sight sight) {
        var mine = new Claim(id, ticket, expires);
        return sight.rivals().stream().allMatch(rival -> Claim.QUEUE.compare(mine, rival) < 0);
    }

    private void keepRenewing() {
        chores.add(Mono.delay(times.poll()).then(renewIfDue()).repeat().subscribe());
    }

    /** Never fails: what counts is the time left. */
    private Mono<Void> renewIfDue() {
        return oneWriteAtATime
                .run(this, Mono.defer(() -> isRenewalDue() ? rewrite() : Mono.empty()))
                .onErrorComplete();
    }

    private synchronized boolean isRenewalDue() {
        long left = millisLeft();
        return renewable
                && users > 0
                && left > 0
                && left < times.term().plus(times.margin()).toMillis() / 2;
    }

    private synchronized Mono<Void> rewrite() {
        if (!renewable) {
            return Mono.error(lapsedError());
        }
        var claim = new Claim(id, ticket, claims.now() + times.term().toMillis());
        Write write = Claims.row(claim, Write.Mode.UPSERT);
        return claims.write(write).doOnSuccess(done -> renewed(claim)).doOnError(error -> {
            if (write.mayStillLand()) {
                stopRenewing(); // It could land after a later renewal, and shorten the claim unseen.
            }
        });
    }

    private synchronized void renewed(Claim claim) {
        if (millisLeft() > 0) {
            expires = claim.expires();
        }
    }

    private synchronized void stopRenewing() {
        renewable = false;
        yielding = true;
    }

    private synchronized long millisLeft() {
        long left = expires - claims.now();
        lapsed |= left <= 0;
        return lapsed ? 0 : left;
    }

    private synchronized void lapse() {
        lapsed = true;
    }

    private void endIfDone() {
        endIf(() -> millisLeft() <= 0 || !held || (yielding && plans == 0));
    }

    private void endIf(BooleanSupplier done) {
        synchronized (this) {
            if (ended || users > 0 || !done.getAsBoolean()) {
                return;
            }
            ended = true;
        }
        chores.dispose();
        Mono<Void> release =
                Mono.defer(() -> claims.write(Claims.row(new Claim(id, 0, claims.now()), Write.Mode.UPSERT)));
        oneWriteAtATime
                .run(this, release)
                .then(Mono.defer(claims::purge))
                .doOnError(error -> LOG.warn("The writer lease was left to expire: {}", error.getMessage()))
                .onErrorComplete()
                .doOnTerminate(released::tryEmitEmpty)
                .subscribe();
        over.tryEmitEmpty();
    }

    private Mono<Void> patiently(Mono<Void> wait) {
        return wait.timeout(patience, Mono.error(() -> new OverloadedException("Another writer has the lease")));
    }

    private static OverloadedException lapsedError() {
        return new OverloadedException("The writer lease could not be renewed in time");
    }
}
