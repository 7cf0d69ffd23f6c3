package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.internal.text.Json;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.IsolationLevel;
import io.r2dbc.spi.Statement;
import io.r2dbc.spi.Wrapped;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Lends connections, and calls the schema's functions, which take JSON and answer with rows of JSON. */
final class Database {
    private static final Duration LONG_TIMEOUT = Duration.ofHours(1);

    private final Connections connections;
    private final String schema;
    private final Duration timeout;

    Database(Connections connections, String schema, Duration timeout) {
        this.connections = connections;
        this.schema = '"' + schema + '"';
        this.timeout = timeout;
    }

    Duration timeout() {
        return timeout;
    }

    /** For work that grows with what is stored. */
    Duration longTimeout() {
        return Collections.max(List.of(LONG_TIMEOUT, timeout));
    }

    /** Calls a function of one argument, on a connection of its own. */
    Mono<List<JsonNode>> call(String function, Object request) {
        return call(
                connection -> statement(connection, function + "($1::jsonb)").bind(0, request.toString()));
    }

    Mono<List<JsonNode>> call(Function<Connection, Statement> statement) {
        return use(false, timeout, connection -> answers(statement.apply(connection)))
                .onErrorMap(Failures::of);
    }

    Statement statement(Connection connection, String call) {
        return connection.createStatement("select answer::text from " + schema + "." + call + " answer");
    }

    static Mono<List<JsonNode>> answers(Statement statement) {
        return Flux.from(statement.execute())
                .concatMap(result -> result.map(row -> requireNonNull(row.get(0, String.class))))
                .collectList()
                .map(rows -> rows.stream().map(Json.MAPPER::readTree).toList());
    }

    /**
     * Runs {@code work} at the isolation level read committed: in a transaction if it has {@code manyStatements}, or if
     * the connection's defaults require one. Errors are the driver's own.
     */
    <T> Mono<T> use(boolean manyStatements, Duration limit, Function<Connection, Mono<T>> work) {
        return lend(limit, connection -> run(connection, manyStatements, limit, work));
    }

    /** Runs a transaction that adds types. The driver learns those when it connects, so the connection is replaced. */
    <T> Mono<T> alter(Function<Connection, Mono<T>> work) {
        return lend(
                longTimeout(),
                connection -> run(connection, true, longTimeout(), work).delayUntil(done -> retire(connection)));
    }

    /**
     * A cancel or a timeout stops work only before it starts. After that it runs to its end and gives the connection
     * back, because the driver and the pool can lose a connection whose acquisition or result is cancelled.
     */
    private <T> Mono<T> lend(Duration limit, Function<Connection, Mono<T>> work) {
        return Mono.<T>create(caller -> {
                    var wanted = new AtomicBoolean(true);
                    caller.onCancel(() -> wanted.set(false));
                    Mono.usingWhen(
                                    Mono.defer(connections::acquire),
                                    connection -> wanted.get() ? work.apply(connection) : Mono.empty(),
                                    Database::release)
                            .subscribe(caller::success, error -> {
                                if (wanted.get()) {
                                    caller.error(error);
                                }
                            });
                })
                .timeout(limit);
    }

    private static <T> Mono<T> run(
            Connection connection, boolean manyStatements, Duration limit, Function<Connection, Mono<T>> work) {
        Mono<T> done = Mono.defer(() -> work.apply(connection));
        if (manyStatements
                || !connection.isAutoCommit()
                || !IsolationLevel.READ_COMMITTED.equals(connection.getTransactionIsolationLevel())) {
            done = Mono.from(connection.beginTransaction(IsolationLevel.READ_COMMITTED))
                    .then(done)
                    .delayUntil(value -> connection.commitTransaction())
                    .onErrorResume(error -> Mono.from(connection.rollbackTransaction())
                            .onErrorComplete()
                            .then(Mono.error(error)));
        }
        // A connection that has gone silent must not go back into a pool alive.
        return done.timeout(limit, Mono.defer(() -> retire(connection).then(Mono.error(new TimeoutException()))));
    }

    /** Closes the connection for good, so that its pool replaces it. */
    private static Mono<Void> retire(Connection connection) {
        return release(physical(connection));
    }

    private static Connection physical(Connection connection) {
        return connection instanceof Wrapped<?> wrapper
                        && wrapper.unwrap() instanceof Connection inner
                        && inner != connection
                ? physical(inner)
                : connection;
    }

    private static Mono<Void> release(Connection connection) {
        return Mono.from(connection.close()).onErrorComplete();
    }

    Mono<Void> close() {
        return connections.close();
    }
}
