package dev.hotmemory.model.local;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Arrays;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WordPiecesTest {
    private static WordPieces pieces;

    @BeforeAll
    static void readVocabulary() throws IOException {
        pieces = new WordPieces(BgeModel.resource(BgeModel.NAME + "-tokenizer.json"));
    }

    /** The ids are those that Hugging Face's tokenizers library gives with the same vocabulary. */
    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "Hello, World!|101 7592 1010 2088 999 102",
                "unaffable tokenizers|101 14477 20961 3468 19204 17629 2015 102",
                "Crème BRÛLÉE|101 13675 21382 7987 9307 2063 102",
                "it's $5+tax—ok?|101 2009 1005 1055 1002 1019 1009 4171 1517 7929 1029 102",
                "東京 tower|101 1879 1755 3578 102",
                "zero\u200bwidth\u00a0space|101 5717 9148 11927 2232 2686 102",
                "fine 🙂 thanks|101 2986 100 4283 102",
                "ΟΔΟΣ İstanbul|101 1169 29722 29730 29733 9960 102"
            })
    void agreesWithTheReferenceTokenizer(String text, String ids) {
        assertThat(Arrays.stream(pieces.encode(text, 512))
                        .mapToObj(Long::toString)
                        .collect(Collectors.joining(" ")))
                .isEqualTo(ids);
    }

    @Test
    void longTextIsCutAndStillEnds() {
        assertThat(pieces.encode("unaffable ".repeat(50), 7))
                .hasSize(7)
                .startsWith(101)
                .endsWith(102);
    }

    @Test
    void spelledSpecialTokenStaysText() {
        assertThat(pieces.encode("a [SEP] b", 512)).containsOnlyOnce(102);
    }

    @Test
    void endlessWordIsUnknown() {
        assertThat(pieces.encode("a".repeat(8000), 512)).containsExactly(101, 100, 102);
    }
}
