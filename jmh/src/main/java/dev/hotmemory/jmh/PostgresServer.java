package dev.hotmemory.jmh;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Path;

/** The tests' throwaway Postgres server, on the loopback address. It needs micromamba, and ends when it is closed. */
final class PostgresServer implements AutoCloseable {
    /** Enough cache for the data, and no checkpoint during a round. Commits are durable, as by default. */
    private static final String SETTINGS =
            System.getProperty("postgres.settings", "-c shared_buffers=2GB -c max_wal_size=8GB");

    final String url;
    private final Process process;

    PostgresServer() throws IOException {
        Path launcher = Path.of(System.getProperty("hotmemory.root", "."), "src", "test", "postgres", "server");
        process = new ProcessBuilder("bash", launcher.toString(), SETTINGS)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        url = requireNonNull(process.inputReader().readLine(), "Postgres did not start");
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
        process.onExit().join();
    }
}
