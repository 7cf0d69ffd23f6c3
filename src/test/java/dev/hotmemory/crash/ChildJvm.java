package dev.hotmemory.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** A second JVM on the tests' class path, whose output is collected line by line. */
public final class ChildJvm implements AutoCloseable {
    private final Process process;
    private final Queue<String> lines = new ConcurrentLinkedQueue<>();
    private final Thread reader;

    public ChildJvm(Class<?> main, String... arguments) throws IOException {
        this(jar -> true, main, arguments);
    }

    /** With only the entries of the class path that pass. */
    public ChildJvm(Predicate<String> jars, Class<?> main, String... arguments) throws IOException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:+AllowRedefinitionToAddDeleteMethods",
                "-XX:+EnableDynamicAgentLoading",
                "-XX:-PrintWarnings",
                "--enable-native-access=ALL-UNNAMED",
                "-Dslf4j.internal.verbosity=ERROR",
                // A killed JVM leaves its native libraries behind.
                "-Djava.io.tmpdir=" + Files.createDirectories(Path.of("target", "child-jvm")),
                "-cp",
                Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
                        .filter(jars)
                        .collect(Collectors.joining(File.pathSeparator)),
                main.getName()));
        command.addAll(List.of(arguments));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        reader = new Thread(() -> process.inputReader().lines().forEach(lines::add));
        reader.start();
    }

    public void awaitLine(String prefix) {
        await().atMost(Duration.ofSeconds(60))
                .pollInterval(Duration.ofMillis(5))
                .failFast("The child JVM ended", () -> !process.isAlive())
                .until(() -> lines.stream().anyMatch(line -> line.startsWith(prefix)));
    }

    public void closeInput() throws IOException {
        process.getOutputStream().close();
    }

    /** Waits for a normal end, and gives all that it printed. */
    public List<String> finish() throws InterruptedException {
        assertThat(process.waitFor()).isZero();
        reader.join();
        return List.copyOf(lines);
    }

    /** Sends SIGKILL, and gives all that it printed. */
    public List<String> kill() throws InterruptedException {
        assertThat(process.isAlive()).as("the child JVM was still working").isTrue();
        close();
        reader.join();
        return List.copyOf(lines);
    }

    @Override
    public void close() {
        process.toHandle().destroyForcibly(); // Unlike the Process's own, it leaves the output to be read.
        process.onExit().join();
    }
}
