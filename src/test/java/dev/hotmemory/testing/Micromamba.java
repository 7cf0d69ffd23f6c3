package dev.hotmemory.testing;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Assumptions;

/** The tests get their servers from conda-forge. */
public final class Micromamba {
    private static final Set<String> WARNED = ConcurrentHashMap.newKeySet();

    private Micromamba() {}

    /** If it is not on the path, skips the test and says why, or with {@code CI=true} fails it. */
    public static void require(String reason) {
        if (Arrays.stream(System.getenv("PATH").split(File.pathSeparator, -1))
                .anyMatch(folder -> Files.isExecutable(Path.of(folder, "micromamba")))) {
            return;
        }
        if ("true".equals(System.getenv("CI"))) {
            throw new AssertionError(reason);
        }
        if (WARNED.add(reason)) {
            System.err.println("SKIPPED: " + reason);
        }
        Assumptions.abort(reason);
    }
}
