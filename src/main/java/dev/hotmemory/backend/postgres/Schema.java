package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.RefusedException;
import io.r2dbc.spi.Connection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates the schema if it is missing, and checks its version and its embedding space. */
final class Schema {
    static final int VERSION = 1;
    static final String SCRIPT = "db/hotmemory/V1__hotmemory.sql";

    /** One lock for the whole database, because the extension belongs to it. */
    private static final String LOCK = "select pg_advisory_xact_lock(hashtextextended('hotmemory schema', 0))";

    private static final String SURVEY = """
            select json_build_object(
                'encoding', current_setting('server_encoding'),
                'server', current_setting('server_version_num')::int / 10000,
                'schema', exists (select from pg_namespace where nspname = $1),
                'tables', exists (select from pg_tables where schemaname = $1 and tablename = 'settings'),
                'pgvector', exists (select from pg_extension where extname = 'vector'))::text""";

    private final Database database;
    private final String name;
    private final boolean create;

    Schema(Database database, String name, boolean create) {
        this.database = database;
        this.name = name;
        this.create = create;
    }

    Mono<Void> open(@Nullable EmbeddingSpace space) {
        if (space != null && space.dimensions() > PgVectors.MAX_DIMENSIONS) {
            return Mono.error(
                    new RefusedException("pgvector holds at most 16,000 dimensions, but the embedder is " + space));
        }
        return database.use(false, database.timeout(), this::survey)
                .flatMap(found -> found.path("tables").booleanValue() ? Mono.empty() : create())
                .then(database.use(false, database.timeout(), this::version))
                .onErrorMap(Failures::of)
                .flatMap(version -> version == VERSION
                        ? adopt(space)
                        : Mono.error(new RefusedException("The Postgres schema " + name + " has version " + version
                                + ", and this release of the library reads version " + VERSION
                                + ". Upgrade the library.")));
    }

    private Mono<JsonNode> survey(Connection connection) {
        return Database.answers(connection.createStatement(SURVEY).bind(0, name))
                .map(rows -> {
                    JsonNode found = rows.get(0);
                    RefusedException.require(
                            found.path("encoding").stringValue().equals("UTF8"),
                            "The Postgres database must be created with ENCODING 'UTF8'");
                    RefusedException.require(
                            found.path("server").intValue() >= 14, "The server must be Postgres 14 or later");
                    return found;
                });
    }

    private Mono<Integer> version(Connection connection) {
        return Database.answers(connection.createStatement(
                        "select coalesce(max(version), 0)::text from \"" + name + "\".settings"))
                .map(rows -> rows.get(0).intValue());
    }

    private Mono<Boolean> create() {
        if (!create) {
            return Mono.error(new RefusedException("The Postgres schema " + name + " has no tables, and automatic"
                    + " creation is off. Run " + SCRIPT + ", from this library's jar, in that schema."));
        }
        return Mono.fromCallable(Schema::script)
                .subscribeOn(Schedulers.boundedElastic())
                .flatMap(script -> database.alter(connection -> execute(connection, LOCK)
                        .then(survey(connection))
                        .flatMap(found -> found.path("tables").booleanValue()
                                ? Mono.empty() // Another replica was first.
                                : install(connection, found, script))
                        .thenReturn(true)));
    }

    private Mono<Void> install(Connection connection, JsonNode found, String script) {
        Mono<Void> extension = execute(connection, "create extension vector with schema public")
                .onErrorMap(
                        error -> Set.of("0A000", "58P01").contains(Failures.code(error)),
                        error -> new RefusedException(
                                "The Postgres server lacks pgvector. Install it there, and open the memory again.",
                                error))
                .onErrorMap(
                        error -> Set.of("42501", "3F000").contains(Failures.code(error)),
                        error -> new RefusedException(
                                "The Postgres user cannot enable pgvector. Have an administrator run"
                                        + " CREATE EXTENSION vector in this database.",
                                error));
        return (found.path("pgvector").booleanValue() ? Mono.<Void>empty() : extension)
                .then(
                        found.path("schema").booleanValue()
                                ? Mono.empty()
                                : execute(connection, "create schema \"" + name + "\""))
                // The search path would pass over a schema that the user may not use, and the script would fill
                // another.
                .then(execute(
                        connection, "create table \"" + name + "\".settings (); drop table \"" + name + "\".settings"))
                .then(execute(connection, "set local search_path = \"" + name + "\""))
                .then(execute(connection, script))
                .onErrorMap(
                        error -> Failures.code(error).equals("42501"),
                        error -> new RefusedException(
                                "The Postgres user cannot create the schema " + name
                                        + ". Have an administrator run CREATE SCHEMA " + name
                                        + " AUTHORIZATION that user, or run " + SCRIPT + " in it.",
                                error))
                .onErrorMap(
                        error -> Set.of("42P07", "42710", "42723").contains(Failures.code(error)),
                        error -> new RefusedException(
                                "The Postgres schema " + name
                                        + " holds something else. Give the memory one of its own.",
                                error));
    }

    private Mono<Void> adopt(@Nullable EmbeddingSpace space) {
        ObjectNode request = Requests.object();
        if (space != null) {
            request.put("model", space.model()).put("dimensions", space.dimensions());
        }
        return database.call("open_store", request)
                .doOnNext(rows -> {
                    JsonNode stored = rows.get(0);
                    if (space != null && stored.hasNonNull("model")) {
                        space.requireSameAs(new EmbeddingSpace(
                                stored.path("model").stringValue(),
                                stored.path("dimensions").intValue()));
                    }
                })
                .then();
    }

    private static Mono<Void> execute(Connection connection, String sql) {
        return Flux.defer(() -> connection.createStatement(sql).execute())
                .concatMap(result -> result.getRowsUpdated())
                .then();
    }

    static String script() throws IOException {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("/" + SCRIPT), SCRIPT)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        }
    }
}
