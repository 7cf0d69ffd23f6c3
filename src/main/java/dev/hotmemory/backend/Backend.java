package dev.hotmemory.backend;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Storage for one memory, which opens it before any other call and closes it last.
 *
 * <p>Every method returns at once, does its work on subscription, and is safe to call from many threads. A read sees
 * every commit that completed before it. Failures are {@link MemoryException}s: the store waits out an {@link
 * OverloadedException}, retries an {@link UnavailableException} a few times, and passes the others on.
 */
public interface Backend {
    /** The write settings that suit this backend. */
    Batching batching();

    /** Whether writes are to be refused, before any model is called. */
    default boolean isReadOnly() {
        return false;
    }

    /** Whether no other instance can have this storage open, so that background work needs no claims. */
    default boolean isExclusive() {
        return false;
    }

    /** Creates or checks the storage. May be called again after it failed. */
    Mono<Void> open(Opening opening);

    /** Finds all that the lookup names, in one round trip. */
    Mono<Snapshot> read(Lookup lookup);

    /**
     * Applies the commit and answers once it is durable. If anything differs from what the commit expects, it writes
     * nothing and answers with the slots that differ.
     *
     * <p>Up to {@link Batching#concurrency()} commits are under way at once, so one can be encoded and uploaded while
     * another lands. They may touch the same slot, and then one of them must lose. A backend without transactions
     * writes state entries last, and signals {@link OutcomeUnknownException} for a commit that may have landed in part.
     */
    Mono<Committed> commit(Commit commit);

    /** Emits rows in pages, by demand, holding no connection or transaction between pages. */
    Flux<Row> scan(Scan scan);

    /**
     * Emits, in pages and in any order, the state entries whose names start with {@code namePrefix}.
     *
     * @param within those of this scope and all below it; null for those of every scope, without the store's own
     */
    Flux<State> states(@Nullable Scope within, String namePrefix);

    /**
     * Emits, from one round trip and in any order, a count for each exact scope and kind that has any row.
     *
     * @param scopes these and all below them; empty for the whole store
     */
    Flux<Count> count(List<Scope> scopes, Instant now);

    /** Finds candidates with their raw scores, for ranking above. */
    Mono<Found> search(Search search);

    /** Ranks where the data is, exactly as the store would rank the candidates of {@link #search}. Empty declines. */
    default Mono<Answer> answer(Search search) {
        return Mono.empty();
    }

    /** Removes from storage what is left of deleted rows. Runs after each sweep. */
    default Mono<Void> compact() {
        return Mono.empty();
    }

    /** Releases what the backend itself created. Safe to repeat, and without an open. */
    Mono<Void> close();
}
