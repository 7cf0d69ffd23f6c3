package dev.hotmemory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.testing.TestClock;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Keys, orders and rankings agree with those that the Python library computed. */
class PythonVectorsTest {
    private static final JsonNode VECTORS =
            Json.MAPPER.readTree(PythonVectorsTest.class.getResourceAsStream("/python-vectors.json"));

    private static List<String> texts(JsonNode array) {
        return array.valueStream().map(JsonNode::asString).toList();
    }

    private static List<Scope> scopes(JsonNode array) {
        return array.valueStream().map(labels -> Scope.of(texts(labels))).toList();
    }

    private static Instant time(JsonNode node) {
        return node.isString() ? Instant.parse(node.asString()) : null;
    }

    @Test
    void whitespaceAndNormalization() {
        assertThat(IntStream.rangeClosed(0, Character.MAX_CODE_POINT)
                        .filter(Text::isWhitespace)
                        .boxed())
                .isEqualTo(VECTORS.get("whitespace_code_points")
                        .valueStream()
                        .map(JsonNode::asInt)
                        .toList());
        assertThat(VECTORS.get("normalize"))
                .isNotEmpty()
                .allSatisfy(
                        vector -> assertThat(Text.normalize(vector.get("input").asString()))
                                .isEqualTo(vector.get("expected").asString()));
    }

    @Test
    void derivedKeys() {
        assertThat(VECTORS.get("derive_key")).isNotEmpty().allSatisfy(vector -> {
            Fact fact = Fact.of(vector.get("content").asString())
                    .withSubject(vector.get("subject").asString());
            assertThat(KeyedFact.of(Scope.of("a"), fact).key().storedKey())
                    .isEqualTo(vector.get("expected").asString());
        });
    }

    @Test
    void parsedIds() {
        assertThat(VECTORS.get("parse_id")).isNotEmpty().allSatisfy(vector -> {
            JsonNode id = vector.get("expected");
            assertThat(RecordId.parse(vector.get("input").asString()).orElse(null))
                    .isEqualTo(
                            id.isNull()
                                    ? null
                                    : RecordId.of(
                                            Scope.of(texts(id.get("namespace"))),
                                            id.get("key").asString(),
                                            id.get("revision").asLong()));
        });
    }

    @Test
    void orders() {
        assertThat(texts(VECTORS.at("/id_order/input")).stream()
                        .map(id -> RecordId.parse(id).orElseThrow())
                        .sorted()
                        .map(RecordId::toString))
                .isEqualTo(texts(VECTORS.at("/id_order/expected")));
        assertThat(scopes(VECTORS.at("/namespace_order/input")).stream().sorted())
                .isEqualTo(scopes(VECTORS.at("/namespace_order/expected")));
    }

    @Test
    void payloadsSurviveARoundTrip() {
        assertThat(VECTORS.get("payload_text")).isNotEmpty().allSatisfy(vector -> {
            String python = vector.get("expected").asString();
            assertThat(Json.MAPPER.readTree(Json.write(Json.read(python)))).isEqualTo(Json.MAPPER.readTree(python));
        });
    }

    /** The cases that name a scope and whose budget cuts nothing, as our lines are shorter than Python's. */
    @Test
    void recallsAndProfiles() {
        JsonNode scenario = VECTORS.get("scenario");
        Memory memory = memoryOf(scenario);
        List<JsonNode> recalls = scenario.get("recall")
                .valueStream()
                .filter(test -> test.get("budget").asInt() == 2000
                        && !test.get("python_only").asBoolean())
                .filter(test ->
                        !test.get("scopes").isEmpty() && !test.at("/scopes/0").isEmpty())
                .toList();

        assertThat(recalls).hasSizeGreaterThan(5).allSatisfy(test -> {
            RecallQuery query = RecallQuery.of(
                            "query", scopes(test.get("scopes")).toArray(Scope[]::new))
                    .withRanking(Ranking.VECTOR)
                    .withLimit(test.get("k").asInt())
                    .withEpisodes(Episodes.valueOf(
                            test.get("episodes").asString("none").toUpperCase(Locale.ROOT)));
            Mono<Recall> recall =
                    memory.recall(test.get("as_of").isNull() ? query : query.withAsOf(time(test.get("as_of"))));

            assertThat(recall.block().records())
                    .as(test.get("name").asString())
                    .map(record -> record.id().toString())
                    .isEqualTo(texts(test.get("expected_ids")));
        });
        assertThat(memory.profile(Scope.of("shop"), "printer").block().records())
                .map(record -> record.id().toString())
                .isEqualTo(texts(scenario.at("/profile/0/expected_ids")));
        memory.close().block();
    }

    private static Memory memoryOf(JsonNode scenario) {
        Map<String, float[]> vectors =
                new HashMap<>(Map.of("query", Json.MAPPER.treeToValue(scenario.get("query_vector"), float[].class)));
        scenario.get("records")
                .forEach(record -> vectors.put(
                        record.get("content").asString(),
                        Json.MAPPER.treeToValue(record.get("vector"), float[].class)));
        var clock = new TestClock();
        Embedder embedder = BatchingEmbedder.of(
                "scenario",
                3,
                texts -> Mono.just(texts.stream().map(vectors::get).toList()));
        Memory memory = Memory.builder(EmbeddedBackend.inMemory())
                .embedder(embedder)
                .clock(clock)
                .build();
        for (JsonNode record : scenario.get("records")) {
            Fact fact = Fact.of(record.get("content").asString())
                    .withKind(Kind.ofLabel(record.get("kind").asString()))
                    .withSubject(record.get("subject").asString())
                    .withSources(texts(record.get("sources")));
            fact = record.get("valid_from").isNull() ? fact : fact.withValidFrom(time(record.get("valid_from")));
            fact = record.get("valid_until").isNull() ? fact : fact.withValidUntil(time(record.get("valid_until")));
            fact = record.get("forget_after").isNull() ? fact : fact.withForgetAfter(time(record.get("forget_after")));
            clock.set(time(record.get("created_at")));
            memory.store()
                    .put(Draft.of(
                            Scope.of(texts(record.get("namespace"))),
                            record.get("key").asString(),
                            fact))
                    .block();
        }
        clock.set(time(scenario.get("now")));
        return memory;
    }
}
