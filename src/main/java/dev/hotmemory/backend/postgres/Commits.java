package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Row;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.internal.process.CallerThreads;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends commits, and finds out what became of one whose answer was lost.
 *
 * <p>A commit is one statement, so no lock waits on the network; only a very large one is several, in a transaction.
 * Its last step stores a receipt. If the connection fails, a second connection either reads that receipt or stores one
 * that stops the commit from ever landing.
 */
final class Commits {

    private final Database database;
    private final Queue<Receipt> lastReceipts = new ConcurrentLinkedQueue<>();

    Commits(Database database) {
        this.database = database;
    }

    /** A writer has one commit under way at a time, and one row on the server. */
    private record Receipt(UUID writer, long number) {
        ObjectNode addTo(ObjectNode request) {
            return request.put("writer", writer.toString()).put("number", number);
        }
    }

    Mono<Committed> commit(Commit commit) {
        return Mono.defer(() -> {
                    Receipt receipt = nextReceipt();
                    var sent = new AtomicBoolean();
                    return send(commit, receipt, sent)
                            .onErrorResume(error ->
                                    error instanceof TimeoutException || (sent.get() && !Failures.isRollback(error))
                                            ? settle(receipt, error)
                                            : Mono.error(Failures.of(error)))
                            .doOnTerminate(() -> lastReceipts.add(receipt));
                })
                .subscribeOn(CallerThreads.UNLESS_THERE); // Tokenizing is too much work for an event loop.
    }

    private Receipt nextReceipt() {
        Receipt last = lastReceipts.poll();
        var random = ThreadLocalRandom.current(); // UUID.randomUUID() can block.
        return last == null
                ? new Receipt(new UUID(random.nextLong() ^ System.nanoTime(), random.nextLong()), 1)
                : new Receipt(last.writer(), last.number() + 1);
    }

    private Mono<Committed> send(Commit commit, Receipt receipt, AtomicBoolean sent) {
        List<CommitPart> parts = CommitPart.split(commit);
        boolean isLong = parts.size() > 1 || !commit.erasures().isEmpty();
        Duration timeout = isLong ? database.longTimeout() : database.timeout();
        CommitPart last = parts.get(parts.size() - 1);
        String lastRequest = receipt.addTo(last.request()).toString();
        String lastRows = last.rows();
        return database.<Committed>use(
                        parts.size() > 1,
                        timeout,
                        connection -> Flux.fromIterable(parts.subList(0, parts.size() - 1))
                                .concatMap(part -> Mono.defer(() -> apply(
                                                connection, part, part.request().toString(), part.rows()))
                                        .subscribeOn(CallerThreads.SCHEDULER))
                                .then(Mono.defer(() -> {
                                    sent.set(true);
                                    return apply(connection, last, lastRequest, lastRows);
                                })))
                .onErrorResume(Lost.class, lost -> Mono.just(lost.conflict));
    }

    private Mono<Committed> apply(Connection connection, CommitPart part, String request, String rows) {
        Statement statement = database.statement(connection, "apply_commit($1::jsonb, $2::jsonb, $3, $4)")
                .bind(0, request)
                .bind(1, rows);
        PgVectors.bind(statement, 2, part.vectors(Row::vector));
        PgVectors.bind(statement, 3, part.vectors(Row::cueVector));
        return Database.answers(statement)
                .map(answer -> answer.get(0))
                .flatMap(answer -> answer.has("lost")
                        ? Mono.error(new Lost(new Committed.Conflict(part.slots(answer.get("lost")))))
                        : Mono.just(new Committed.Applied(answer.get("erased").longValue())));
    }

    private Mono<Committed> settle(Receipt receipt, Throwable failure) {
        return database.call("settle_commit", receipt.addTo(Requests.object()))
                .retryWhen(Retry.backoff(Long.MAX_VALUE, Duration.ofMillis(20)).maxBackoff(Duration.ofSeconds(1)))
                .timeout(database.timeout())
                .onErrorMap(error -> new OutcomeUnknownException(
                        "Postgres went away during a commit, and did not come back within the backend's timeout",
                        Failures.of(failure)))
                .map(answer -> answer.get(0).get("erased"))
                .flatMap(erased -> erased.isNull()
                        ? Mono.error(Failures.of(failure))
                        : Mono.just(new Committed.Applied(erased.longValue())));
    }

    /** Carries a conflict out of a transaction, so that its earlier parts roll back. */
    private static final class Lost extends Exception {
        private static final long serialVersionUID = 1;

        private final transient Committed conflict;

        Lost(Committed conflict) {
            super(null, null, false, false);
            this.conflict = conflict;
        }
    }
}
