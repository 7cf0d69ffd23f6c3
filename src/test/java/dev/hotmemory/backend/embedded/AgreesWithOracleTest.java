package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Agreement;
import java.nio.file.Path;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of read, against an oracle, while rows move between the tail, the table and the cache. */
@Timeout(60)
class AgreesWithOracleTest {
    @ParameterizedTest(name = "on file: {0}, cache of {1} bytes, {2} keys a scope")
    @CsvSource({
        "true, 100000000, 40, 40",
        "false, 100000000, 40, 25",
        "true, 150000, 40, 25",
        "true, 0, 2000, 2",
        "true, 100000000, 3000, 2"
    })
    void everyReadAgrees(boolean onFile, long cacheBytes, int keys, int rounds, @TempDir Path folder) {
        var builder = EmbeddedBackend.builder().cacheBytes(cacheBytes);
        EmbeddedBackend backend = (onFile ? builder.file(folder.resolve("memory.db")) : builder).build();
        backend.open(Fixtures.opening()).block();
        var agreement = new Agreement(backend, cacheBytes + keys, keys);
        try {
            for (int round = 1; round <= rounds; round++) {
                agreement.write(3 * keys);
                if (round % 5 == 2) {
                    backend.compact().block();
                } else if (round % 11 == 0) {
                    agreement.eraseAScope();
                } else if (round % 19 == 0 && onFile) {
                    backend.close().then(backend.open(Fixtures.opening())).block();
                }
                agreement.check();
            }
        } finally {
            backend.close().block();
        }
    }
}
