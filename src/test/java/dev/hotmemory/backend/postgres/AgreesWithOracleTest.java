package dev.hotmemory.backend.postgres;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Agreement;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of read, against an oracle, after random commits. With a cache, searches move between the server and here. */
@Timeout(60)
class AgreesWithOracleTest {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    @ParameterizedTest(name = "{0} keys a scope, cache of {2} bytes")
    @CsvSource({"40, 30, 0", "1000, 2, 0", "40, 30, 100000000", "20, 30, 1000000"})
    void everyReadAgrees(int keys, int rounds, long cacheBytes) {
        var agreement = new Agreement(
                postgres.open(postgres.at(TestServer.url()).cacheBytes(cacheBytes)), keys + cacheBytes, keys);
        for (int round = 1; round <= rounds; round++) {
            agreement.write(3 * keys);
            if (round % 11 == 0) {
                agreement.eraseAScope();
            }
            agreement.check();
        }
        assertThat(postgres.loads() > 0).isEqualTo(cacheBytes > 0);
    }
}
