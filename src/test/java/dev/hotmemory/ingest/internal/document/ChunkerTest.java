package dev.hotmemory.ingest.internal.document;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import tools.jackson.databind.JsonNode;

class ChunkerTest {
    private static final List<String> PARTS = List.of(
            "\n",
            "\n",
            "\n",
            "\n\n",
            "\r\n",
            "\r",
            "# ",
            "## ",
            "####### ",
            "```",
            "~~~~",
            "   ",
            "\t",
            "|",
            "| a | b |\n|:--|--:|\n",
            "word ",
            "\uD83D\uDE00",
            "\uD83D",
            "\u2028",
            "\u0085",
            "\u0000",
            "x".repeat(45));

    @TestFactory
    Stream<DynamicTest> cutsAsThePythonLibraryDoes() throws IOException {
        try (InputStream vectors = getClass().getResourceAsStream("/python-vectors.json")) {
            return Json.MAPPER
                    .readTree(vectors)
                    .get("chunk_document")
                    .valueStream()
                    .filter(vector -> !vector.get("name").asString().equals("byte order mark"))
                    .map(vector -> DynamicTest.dynamicTest(
                            vector.get("name").asString(),
                            () -> assertThat(Chunker.cut(
                                            vector.get("text").asString(),
                                            vector.get("chunk_chars").asInt(),
                                            true))
                                    .isEqualTo(vector.get("expected")
                                            .valueStream()
                                            .map(JsonNode::asString)
                                            .toList())));
        }
    }

    @Test
    void aByteOrderMarkDoesNotHideTheTitle() {
        assertThat(Chunker.cut("\uFEFF# Title\n\nText", 2000, true)).containsExactly("# Title\n\n# Title\n\nText");
    }

    @Test
    void plainTextHasNoHeadingsAndKeepsFencesTogether() {
        assertThat(Chunker.cut("# one\n\n```\na\n\nb\n```\n\nlast", 14, false))
                .containsExactly("# one", "```\na\n\nb\n```", "last");
    }

    @Test
    void randomTextLosesNoCharacterAndFitsItsChunks() {
        var random = new Random(4);
        for (int round = 0; round < 3000; round++) {
            String text = random.ints(random.nextInt(60), 0, PARTS.size())
                    .mapToObj(PARTS::get)
                    .collect(Collectors.joining());
            int limit = 1 + random.nextInt(80);
            boolean markdown = random.nextBoolean();
            boolean prefixed =
                    markdown && Line.split(Text.storable(text)).stream().anyMatch(line -> line.level() > 0);

            List<String> bodies = Chunker.cut(text, limit, markdown).stream()
                    .map(chunk -> prefixed ? chunk.substring(chunk.indexOf("\n\n") + 2) : chunk)
                    .toList();

            assertThat(bodies)
                    .allMatch(body ->
                            Text.length(body) <= limit && Text.storable(body).equals(body));
            String joined = visible(String.join("", bodies));
            if (text.contains("--")) { // A table's header is repeated.
                assertThat(joined.length()).isGreaterThanOrEqualTo(visible(text).length());
            } else {
                assertThat(joined).isEqualTo(visible(Text.storable(text)));
            }
        }
    }

    @Test
    void aTextThatWouldSwellIsRefusedByItsLimit() {
        assertThatThrownBy(() -> Chunker.cut("x".repeat(200_000), 1, true))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("100,000 chunks");
        assertThatThrownBy(() -> Chunker.cut("# " + "x".repeat(2 << 20), 2000, true))
                .hasMessageContaining("1 MiB");
        assertThatThrownBy(() -> Chunker.cut("x".repeat((64 << 20) + 1), 2000, true))
                .hasMessageContaining("64 MiB");
        assertThatThrownBy(() -> Chunker.cut("x", 0, true)).hasMessageContaining("positive");
    }

    private static String visible(String text) {
        return Text.oneLine(text).replace(" ", "");
    }
}
