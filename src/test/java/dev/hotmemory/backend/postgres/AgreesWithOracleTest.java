package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Agreement;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of read, against an oracle, after random commits. */
@Timeout(60)
class AgreesWithOracleTest {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    @ParameterizedTest(name = "{0} keys a scope")
    @CsvSource({"40, 30", "1000, 2"})
    void everyReadAgrees(int keys, int rounds) {
        var agreement = new Agreement(postgres.open(), keys, keys);
        for (int round = 1; round <= rounds; round++) {
            agreement.write(3 * keys);
            if (round % 11 == 0) {
                agreement.eraseAScope();
            }
            agreement.check();
        }
    }
}
