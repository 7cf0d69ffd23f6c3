package dev.hotmemory.backend.postgres;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import reactor.core.publisher.Mono;

/** Gives a test a schema of its own, and closes and drops what the test made. */
final class Fixture implements AfterEachCallback {
    static final Scope ALICE = Scope.of("acme", "alice");
    static final Instant NOW = Instant.parse("2025-03-01T12:00:00Z");

    final String schema = TestServer.newName();
    final MeterRegistry meters = new SimpleMeterRegistry();
    private final Deque<Runnable> cleanUps = new ArrayDeque<>();

    PostgresBackend.Builder at(String url) {
        return PostgresBackend.builder(url).schema(schema);
    }

    Backend open() {
        return open(at(TestServer.url()));
    }

    Backend open(PostgresBackend.Builder settings) {
        Backend backend = build(settings);
        backend.open(new Opening(opening(2).space(), meters)).block();
        return backend;
    }

    Backend build(PostgresBackend.Builder settings) {
        Backend backend = settings.build();
        later(() -> backend.close().block());
        return backend;
    }

    Memory memory(MemoryBuilder settings) {
        Memory memory = settings.build();
        later(() -> memory.close().block());
        memory.ready().block();
        return memory;
    }

    /** The URL of an empty database that is named like the schema. */
    String newDatabase(String options) {
        sql("create database SCHEMA template template0 " + options);
        later(() -> sql("drop database SCHEMA with (force)"));
        return TestServer.url().replaceFirst("/[^/]*$", "/" + schema);
    }

    /** How many indexes the backends of {@link #open} have loaded. */
    long loads() {
        return meters.timer("hotmemory.postgres.cache.loads").count();
    }

    /** Applies a commit in a transaction that stays open. */
    Connection begin(Commit commit) {
        Connection connection =
                Mono.from(ConnectionFactories.get(TestServer.url()).create()).block();
        later(() -> Mono.from(connection.close()).block());
        CommitPart part = CommitPart.split(commit).get(0);
        Mono.from(connection.beginTransaction())
                .then(Database.answers(connection
                        .createStatement("select " + schema + ".apply_commit($1::jsonb, $2::jsonb, '{}', '{}')::text")
                        .bind(0, part.request().toString())
                        .bind(1, part.rows())))
                .block();
        return connection;
    }

    /** Runs after the test, last in first out. */
    void later(Runnable cleanUp) {
        cleanUps.push(cleanUp);
    }

    List<String> sql(String sql) {
        return TestServer.sql(TestServer.url(), sql.replace("SCHEMA", schema));
    }

    @Override
    public void afterEach(ExtensionContext context) {
        if (!cleanUps.isEmpty()) {
            cleanUps.forEach(Runnable::run);
            TestServer.dropSchema(schema);
        }
    }

    static Opening opening(int dimensions) {
        return new Opening(new EmbeddingSpace("test", dimensions), new SimpleMeterRegistry());
    }

    static Row row(Scope scope, String key, String content, float... vector) {
        return new Row(
                Revisions.fresh(RecordId.of(scope, key, 1), Fact.of(content), NOW),
                vector.length == 0 ? null : vector,
                null);
    }

    /** A commit of new keys. */
    static Commit adding(List<Row> rows, Commit.StateChange... states) {
        return new Commit(
                List.of(),
                rows.stream()
                        .map(row -> new Commit.KeyChange(row.key(), null, false, List.of(), List.of(row)))
                        .toList(),
                List.of(states),
                null);
    }

    static Commit adding(String key) {
        return adding(List.of(row(ALICE, key, "The kiln is hot", 1, 0)));
    }

    static List<String> keys(Backend backend) {
        return backend.scan(Scan.of(List.of(), Scan.Rows.EVERY, Filter.any(), NOW))
                .map(row -> row.record().key())
                .collectList()
                .block();
    }
}
