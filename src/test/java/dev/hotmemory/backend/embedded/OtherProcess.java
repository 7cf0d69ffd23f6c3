package dev.hotmemory.backend.embedded;

import dev.hotmemory.error.MemoryException;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A second JVM that uses a file, and prints a line for each thing that it has done. */
final class OtherProcess implements AutoCloseable {
    static final int KEYS_PER_COMMIT = 500;

    private final Process process;
    private final BufferedReader output;

    /** @param launcher a command that ends by running its arguments */
    OtherProcess(String task, Path file, String... launcher) throws IOException {
        List<String> command = new ArrayList<>(List.of(launcher));
        command.addAll(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dorg.sqlite.tmpdir=" + Files.createDirectories(Path.of("target", "other-process")),
                "-cp",
                System.getProperty("java.class.path"),
                OtherProcess.class.getName(),
                task,
                file.toString()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
        output = process.inputReader();
    }

    String nextLine() throws IOException {
        return output.readLine();
    }

    /** Kills it with no chance to clean up. */
    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }

    public static void main(String[] args) throws InterruptedException {
        try {
            EmbeddedBackend backend = Fixtures.open(Path.of(args[1]));
            if (args[0].equals("erase")) {
                backend.commit(Fixtures.erase(ErasureTest.SECRET)).block();
            }
            for (int done = 0; args[0].equals("write"); done += KEYS_PER_COMMIT) {
                backend.commit(Fixtures.adding(Fixtures.SCOPE, done, KEYS_PER_COMMIT, "tea ".repeat(50)))
                        .block();
                System.out.println(done + KEYS_PER_COMMIT);
            }
            System.out.println("done");
        } catch (MemoryException e) {
            System.out.println(e);
        }
        Thread.sleep(60_000);
    }
}
