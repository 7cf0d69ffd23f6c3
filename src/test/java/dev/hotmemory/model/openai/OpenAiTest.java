package dev.hotmemory.model.openai;

import static dev.hotmemory.model.openai.ModelServer.completion;
import static dev.hotmemory.model.openai.ModelServer.data;
import static dev.hotmemory.model.openai.ModelServer.embeddings;
import static dev.hotmemory.model.openai.ModelServer.error;
import static dev.hotmemory.model.openai.ModelServer.inputs;
import static dev.hotmemory.model.openai.ModelServer.item;
import static dev.hotmemory.model.openai.ModelServer.vectorOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.ScriptedServer;
import dev.hotmemory.internal.http.ScriptedServer.Reply;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.value.Fact;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

@Timeout(30)
class OpenAiTest {
    private static final String KEY = "sk-secret-key";
    private static final String ONE_FACT = "{\"facts\":[{\"content\":\"The pump is blue\"}]}";
    private static final Extraction TEXT =
            new Extraction(List.of(new Extraction.Passage("private words", null, null)), ZoneOffset.UTC, List.of());

    @AutoClose
    private final ScriptedServer server = new ScriptedServer();

    private final MeterRegistry registry = new SimpleMeterRegistry();
    private final OpenAi openAi =
            OpenAi.at(server.url() + "/v1/").withApiKey(KEY).withMeterRegistry(registry);

    @Test
    void embedsWithTheKeyAndAsksForNoShorteningUnlessTold() {
        server.otherwise(request -> data(List.of(item(0, "AACAPwAAAMA="))));

        assertThat(openAi.embedder("small", 2).embedQuery("oak").block()).containsExactly(1f, -2f);
        openAi.shortenedEmbedder("small", 2).embed(List.of("oak")).block();

        var first = server.received().get(0);
        assertThat(first.uri()).isEqualTo("/v1/embeddings");
        assertThat(first.headers()).containsEntry("authorization", "Bearer " + KEY);
        assertThat(first.json().propertyNames()).containsExactlyInAnyOrder("model", "input", "encoding_format");
        assertThat(server.received().get(1).json().path("dimensions").asInt()).isEqualTo(2);
        assertThat(tokens("small", "input")).isEqualTo(2);
    }

    @Test
    void keepsToASmallBatchLimit() {
        server.otherwise(request -> inputs(request).size() > 10 ? error(400, "too_many", "") : embeddings(request, 8));
        List<String> texts = numbered(37);

        List<float[]> vectors =
                openAi.embedder("small", 8).withMaxBatchSize(10).embed(texts).block();

        assertThat(server.received()).hasSize(4);
        assertThat(vectors)
                .containsExactlyElementsOf(
                        texts.stream().map(t -> vectorOf(t, 8)).toList());
    }

    @Test
    void placesVectorsByTheirIndex() {
        server.reply(data(List.of(item(1, List.of(2, 1)), item(2, List.of(3, 0.1)), item(0, List.of(1, 1)))));

        assertThat(openAi.embedder("small", 2)
                        .embed(List.of("oak", "tin", "fog"))
                        .block())
                .containsExactly(new float[] {1, 1}, new float[] {2, 1}, new float[] {3, 0.1f});
    }

    @Test
    void failsOnVectorsThatCannotBeRight() {
        Mono<?> two = openAi.embedder("small", 2).embed(List.of("oak", "tin"));
        Map<String, Object> good = item(0, List.of(1, 1));

        fails(two, data(List.of(good, good))).hasMessageContaining("each index exactly once");
        fails(two, data(List.of(good, item(2, List.of(1, 1))))).hasMessageContaining("each index exactly once");
        fails(two, data(List.of(good))).hasMessageContaining("one vector for each text");
        fails(two, data(List.of(good, item(1, List.of(1, 1, 1))))).hasMessageContaining("gives 3 dimensions");
        fails(two, data(List.of(good, item(1, "?")))).hasMessageContaining("not base64");
        fails(two, data(List.of(good, item(1, Map.of())))).hasMessageContaining("gives 0 dimensions");
        fails(two, data(List.of(good, item(1, List.of(0, 0))))).hasMessageContaining("zero or not finite");
        fails(two, data(List.of(good, item(1, List.of(1, "x"))))).hasMessageContaining("zero or not finite");
        fails(two, Reply.of(200, "<html>")).isInstanceOf(UnavailableException.class);
    }

    @Test
    void readsALargeReplyOnDefaultSettings() {
        server.otherwise(request -> embeddings(request, 1536));

        assertThat(openAi.embedder("wide", 1536).embed(numbered(64)).block()).hasSize(64);
        assertThat(server.received()).hasSize(1);
    }

    @Test
    void extractsWithAStrictSchemaAndCountsTokens() {
        server.otherwise(request -> completion(ONE_FACT));

        assertThat(openAi.extractor("chat").extract(TEXT).block())
                .extracting(Fact::content)
                .containsExactly("The pump is blue");

        JsonNode body = server.received().get(0).json();
        assertThat(server.received().get(0).uri()).isEqualTo("/v1/chat/completions");
        assertThat(body.propertyNames()).containsExactlyInAnyOrder("model", "messages", "response_format");
        assertThat(body.at("/response_format/json_schema/strict").asBoolean()).isTrue();
        List<JsonNode> objects = new ArrayList<>(List.of(body.at("/response_format/json_schema/schema")));
        objects.add(objects.get(0).at("/properties/facts/items"));
        assertThat(objects).allSatisfy(object -> {
            assertThat(object.path("additionalProperties").asBoolean(true)).isFalse();
            assertThat(object.path("required").valueStream().map(JsonNode::asString))
                    .containsExactlyElementsOf(object.path("properties").propertyNames());
        });
        assertThat(tokens("chat", "input")).isEqualTo(70);
        assertThat(tokens("chat", "output")).isEqualTo(9);
    }

    @Test
    void sendsTheUsersOwnFields() {
        server.reply(completion(ONE_FACT));

        ChatExtractor.of(openAi.languageModel("chat", Map.of("max_tokens", 900)))
                .extract(TEXT)
                .block();

        assertThat(server.received().get(0).json().path("max_tokens").asInt()).isEqualTo(900);
    }

    @Test
    void aReplyWithNoUsableAnswerIsAnErrorAndNeverNoFacts() {
        Mono<?> extract = openAi.extractor("chat").extract(TEXT);

        fails(extract, completion(Map.of("content", "", "reasoning", ONE_FACT), "stop"))
                .hasMessageContaining("empty");
        fails(extract, completion(Map.of("content", ONE_FACT), "length")).hasMessageContaining("truncated");
        fails(extract, completion(Map.of("content", ONE_FACT), "tool_calls")).hasMessageContaining("tool");
        fails(extract, completion(Map.of("refusal", "private words"), "stop")).isInstanceOf(RefusedException.class);
        fails(extract, completion(Map.of(), "content_filter")).isInstanceOf(RefusedException.class);
        fails(extract, Reply.json(200, Map.of("choices", List.of()))).isInstanceOf(UnavailableException.class);
        fails(extract, Reply.of(200, "private words")).isInstanceOf(UnavailableException.class);
    }

    @Test
    void whatAPersonMustFixIsNotRetried() {
        Mono<?> extract = openAi.extractor("chat").extract(TEXT);

        fails(extract, error(401, "invalid_api_key", KEY).withHeader("x-request-id", "req_7"))
                .isInstanceOf(UnavailableException.class)
                .hasMessageContainingAll("401", "invalid_api_key", "req_7");
        fails(extract, error(429, "insufficient_quota", "")).isInstanceOf(UnavailableException.class);
        fails(extract, Reply.of(404, "{\"error\":\"private words\"}")).hasMessageContaining("Check its name");
        fails(extract, error(400, "bad", "private words")).isInstanceOf(RefusedException.class);
        fails(extract, Reply.of(500, "").withHeader("X-Should-Retry", "false")).hasMessageContaining("500");
        assertThat(server.received()).hasSize(5);
    }

    @Test
    void retriesARateLimitAndAnOutage() {
        server.reply(error(429, "rate_limit_exceeded", ""), Reply.of(502, "<html>"), completion(ONE_FACT));

        assertThat(openAi.extractor("chat").extract(TEXT).block()).hasSize(1);
    }

    @Test
    void aWaitPastTheDeadlineFailsAtOnceAsOverloaded() {
        fails(
                        openAi.extractor("chat").extract(TEXT),
                        error(429, "slow_down", "").withHeader("Retry-After", "600"))
                .isInstanceOfSatisfying(
                        OverloadedException.class,
                        e -> assertThat(e.retryAfter()).hasMinutes(10));
    }

    @Test
    void refusesABadUrlOrKeyWithoutQuotingIt() {
        assertThatThrownBy(() -> OpenAi.at("localhost:11434")).isInstanceOf(RefusedException.class);
        assertThatThrownBy(() -> openAi.withApiKey(KEY + "\nHost: x"))
                .isInstanceOf(RefusedException.class)
                .hasMessageNotContaining(KEY);
    }

    private AbstractThrowableAssert<?, ?> fails(Mono<?> call, Reply reply) {
        server.reply(reply);
        return assertThatThrownBy(call::block)
                .isInstanceOf(MemoryException.class)
                .satisfies(error -> {
                    for (Throwable cause = error; cause != null; cause = cause.getCause()) {
                        assertThat(cause.toString()).doesNotContain(KEY, "private words");
                    }
                });
    }

    private double tokens(String model, String type) {
        return registry.counter("hotmemory.model.tokens", "model", model, "type", type)
                .count();
    }

    private static List<String> numbered(int count) {
        return IntStream.range(0, count).mapToObj(i -> "fact " + i).toList();
    }
}
