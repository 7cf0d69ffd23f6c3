package dev.hotmemory.model.internal;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.model.LanguageModel;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

@Timeout(30)
class RepliesTest {
    private static final List<String> AWKWARD = List.of(
            "```",
            "```json\n",
            "{",
            "}",
            "[",
            "]",
            "\"",
            "\\",
            ",",
            ":",
            "<think>",
            "</think>",
            "{\"facts\":[]}",
            "\n",
            " ",
            "é",
            "😀",
            "secret",
            "1e999999999999",
            "null");

    @ParameterizedTest
    @ValueSource(
            strings = {
                "%s",
                "Sure:\n```json\n%s\n```\nHope that {helps}!",
                "<think>try {\"facts\":[]}</think>%s",
                "<think>try {\"facts\":[{\"cont</think>\n%s",
                "try {\"facts\":[]}</think>%s",
                "With {\"other\":1}: %1$s and again %1$s"
            })
    void findsTheAnswerWhateverSurroundsItAndWhateverItHolds(String wrapping) {
        var random = new Random(wrapping.hashCode());
        for (int i = 0; i < 500; i++) {
            String text = awkward(random, 6);

            assertThat(items(wrapping.formatted(answer(text))))
                    .extracting(JsonNode::asString)
                    .containsExactly(text);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "There are no facts.",
                "{}",
                "{\"facts\":null}",
                "{\"facts\":[\"a\"],\"facts\":[]}",
                "<think>maybe {\"facts\":[]}",
                "Like {\"facts\":[]}, but {\"facts\":[\"a\"]}",
                "{\"facts\":[]} no, {\"facts\":[\"a",
                "{\"facts\":[{\"content\":\"a\",\"facts\":[]}, oops"
            })
    void whatIsMissingOrAmbiguousIsAnError(String reply) {
        assertThatThrownBy(() -> items(reply)).isInstanceOf(UnavailableException.class);
    }

    @Test
    void noPrefixOfAnAnswerIsReadAsOne() {
        var random = new Random(1);
        for (int i = 0; i < 100; i++) {
            String whole = answer(awkward(random, 8));
            for (int end = 0; end < whole.length(); end++) {
                String prefix = whole.substring(0, end);

                assertThatThrownBy(() -> items(prefix), prefix).isInstanceOf(UnavailableException.class);
            }
        }
    }

    @Test
    void aDamagedReplyIsReadOrFailsWithoutBeingQuoted() {
        var random = new Random(2);
        int failed = 0;
        for (int i = 0; i < 10_000; i++) {
            var reply = new StringBuilder(answer("secret"));
            for (int edits = 1 + random.nextInt(3); edits > 0; edits--) {
                int at = random.nextInt(reply.length() + 1);
                reply.replace(at, at + random.nextInt(3), awkward(random, 3));
            }
            try {
                items(reply.toString());
            } catch (UnavailableException e) {
                assertThat(e).hasNoCause().hasMessageNotContaining("secret");
                failed++;
            }
        }
        assertThat(failed).isBetween(1000, 9900);
    }

    @Test
    void aHugeOrDeepReplyEnds() {
        for (String piece : List.of("{", "{\"a\":", "{ ", "{\"a\":1}", "</think>")) {
            assertThatThrownBy(() -> items(piece.repeat(200_000))).isInstanceOf(UnavailableException.class);
        }
    }

    private static List<JsonNode> items(String reply) {
        return Replies.items(LanguageModel.Reply.of(reply), "facts");
    }

    private static String answer(String text) {
        return Json.write(Map.of("facts", List.of(text)));
    }

    private static String awkward(Random random, int most) {
        return random.ints(random.nextInt(most + 1), 0, AWKWARD.size())
                .mapToObj(AWKWARD::get)
                .collect(Collectors.joining());
    }
}
