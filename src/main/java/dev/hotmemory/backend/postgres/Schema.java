package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.RefusedException;
import io.r2dbc.spi.Connection;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Creates or upgrades the schema, and checks its version and its embedding space. */
final class Schema {
    /** The script at index n brings a schema from version n to the next. */
    private static final List<String> MIGRATIONS = List.of("V1__hotmemory.sql", "V2__changes.sql");

    private static final String FUNCTIONS = "R__functions.sql";
    private static final String FOLDER = "db/hotmemory/";
    private static final int VERSION = MIGRATIONS.size();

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
        return database.use(
                        false,
                        database.timeout(),
                        connection -> survey(connection).flatMap(found -> version(connection, found)))
                .flatMap(version -> version < VERSION ? upgrade(version) : Mono.just(version))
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

    /** 0 if it has no tables. */
    private Mono<Integer> version(Connection connection, JsonNode found) {
        if (!found.path("tables").booleanValue()) {
            return Mono.just(0);
        }
        return Database.answers(connection.createStatement(
                        "select coalesce(max(version), 0)::text from \"" + name + "\".settings"))
                .map(rows -> rows.get(0).intValue());
    }

    /** Emits the version that the schema has afterwards. */
    private Mono<Integer> upgrade(int seen) {
        if (!create) {
            return Mono.error(new RefusedException(
                    "The Postgres schema " + name + (seen == 0 ? " has no tables" : " has version " + seen)
                            + ", and automatic creation is off. Run " + instructions(seen)));
        }
        return Mono.fromSupplier(
                        () -> scriptsAfter(0).stream().map(Schema::read).toList())
                .subscribeOn(Schedulers.boundedElastic())
                .flatMap(scripts -> database.alter(connection -> execute(connection, LOCK)
                        .then(survey(connection))
                        .flatMap(found -> version(connection, found)
                                .flatMap(version -> version >= VERSION
                                        ? Mono.just(version) // Another replica was first.
                                        : install(connection, found, version, scripts.subList(version, scripts.size()))
                                                .thenReturn(VERSION)))));
    }

    static List<String> scriptsAfter(int version) {
        return Stream.concat(MIGRATIONS.stream().skip(version), Stream.of(FUNCTIONS))
                .map(script -> FOLDER + script)
                .toList();
    }

    private static String instructions(int version) {
        return String.join(", then ", scriptsAfter(version)) + ", from this library's jar, in that schema.";
    }

    private Mono<Void> install(Connection connection, JsonNode found, int version, List<String> scripts) {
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
                // The search path passes over a schema that the user may not use, so the script would fill another.
                .then(execute(connection, "create table \"" + name + "\".probe (); drop table \"" + name + "\".probe"))
                .then(execute(connection, "set local search_path = \"" + name + "\""))
                .then(execute(connection, String.join("\n", scripts)))
                .onErrorMap(
                        error -> Failures.code(error).equals("42501"),
                        error -> new RefusedException(
                                "The Postgres user cannot create or upgrade the schema " + name
                                        + ". Have an administrator run CREATE SCHEMA " + name
                                        + " AUTHORIZATION that user, or run " + instructions(version),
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

    static String read(String script) {
        try (InputStream in = requireNonNull(Schema.class.getResourceAsStream("/" + script), script)) {
            return new String(in.readAllBytes(), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
