package dev.hotmemory.backend;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DateTermsTest {
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "on 8 May, 2023|3",
                "May 8th 2023|3",
                "the 8th of may|2",
                "2023-05-08T10:00|3",
                "2023-05|2",
                "May 2023|2",
                "in May|1",
                "back in 2023?|1"
            })
    void dateInAQueryMatchesTheRecordsOfThatDate(String query, int parts) {
        assertThat(DateTerms.in(query)).hasSize(parts).isSubsetOf(DateTerms.of(Instant.parse("2023-05-08T23:59:00Z")));
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "May I ask",
                "What did June say",
                "8 apples",
                "port 8080",
                "order 120235",
                "",
                "9999999999999999999999 may"
            })
    void otherWordsAndNumbersAreNoDates(String query) {
        assertThat(DateTerms.in(query)).isEmpty();
    }
}
