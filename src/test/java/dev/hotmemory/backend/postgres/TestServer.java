package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.testing.Micromamba;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import reactor.core.publisher.Flux;

/**
 * The tests' Postgres: the one in {@code HOTMEMORY_TEST_POSTGRES_URL}, whose user must be a superuser, or else one
 * that is started for this JVM. With neither, a test is skipped, or with {@code CI=true} fails.
 */
public final class TestServer {
    private static final String GIVEN_URL = System.getenv("HOTMEMORY_TEST_POSTGRES_URL");

    private static Process process;
    private static String startedUrl;

    private TestServer() {}

    public static String url() {
        return GIVEN_URL != null ? GIVEN_URL : startedUrl();
    }

    /** A name that no other test uses. */
    public static String newName() {
        return "test_" + Long.toHexString(ThreadLocalRandom.current().nextLong());
    }

    public static PostgresBackend backend(String schema) {
        return PostgresBackend.builder(url()).schema(schema).build();
    }

    public static void dropSchema(String schema) {
        sql(url(), "set client_min_messages = warning; drop schema if exists " + schema + " cascade");
    }

    /** Runs statements on a new connection, and gives the first column of their rows. */
    public static List<String> sql(String url, String sql) {
        return Flux.usingWhen(
                        ConnectionFactories.get(url).create(),
                        connection -> Flux.from(connection.createStatement(sql).execute())
                                .concatMap(result -> result.map(row -> String.valueOf(row.get(0)))),
                        Connection::close)
                .collectList()
                .block(Duration.ofSeconds(30));
    }

    /** The server that this JVM started, which a test may {@link #crash}. */
    static synchronized String startedUrl() {
        if (startedUrl == null) {
            Micromamba.require(
                    GIVEN_URL == null
                            ? "The Postgres tests need HOTMEMORY_TEST_POSTGRES_URL, or micromamba on the path"
                            : "The test that restarts Postgres needs micromamba on the path");
            try {
                process = new ProcessBuilder("bash", "src/test/postgres/server")
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                startedUrl = nextLine();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        return startedUrl;
    }

    /** Stops the started server without warning, and returns once it is back. */
    static synchronized void crash() throws IOException {
        process.outputWriter().write("crash\n");
        process.outputWriter().flush();
        nextLine();
    }

    private static String nextLine() throws IOException {
        return requireNonNull(process.inputReader().readLine(), "Postgres did not start; its log is above");
    }
}
