package dev.hotmemory.model.openai;

import static dev.hotmemory.model.openai.ModelServer.completion;
import static dev.hotmemory.model.openai.ModelServer.data;
import static dev.hotmemory.model.openai.ModelServer.embeddings;
import static dev.hotmemory.model.openai.ModelServer.error;
import static dev.hotmemory.model.openai.ModelServer.inputs;
import static dev.hotmemory.model.openai.ModelServer.item;
import static dev.hotmemory.model.openai.ModelServer.userMessage;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.ScriptedServer;
import dev.hotmemory.model.internal.Tokens;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** The clients under a real memory. */
@Timeout(30)
class OpenAiMemoryTest {
    private static final Scope ANA = Scope.of("acme", "ana");
    private static final Instant MARCH = Instant.parse("2024-02-29T15:30:00Z");
    private static final Instant JUNE = Instant.parse("2024-06-10T09:00:00Z");
    private static final String PUMP = "{\"facts\":[{\"content\":\"The pump is blue\",\"sources\":[1]}]}";

    @AutoClose
    private final ScriptedServer chat = new ScriptedServer();

    @AutoClose
    private final ScriptedServer vectors = new ScriptedServer().otherwise(request -> embeddings(request, 2));

    private final Memory memory = Memory.builder(EmbeddedBackend.inMemory())
            .embedder(OpenAi.at(vectors.url()).embedder("small", 2))
            .extractor(OpenAi.at(chat.url()).extractor("chat"))
            .zone(ZoneId.of("Asia/Tokyo"))
            .build();

    @AfterEach
    void close() {
        memory.close().block();
    }

    @Test
    void theModelGetsTheTurnsOwnTimeInTheMemorysZone() {
        chat.reply(completion("{\"facts\":[{\"content\":\"The boiler was serviced on 2024-02-29\"}]}"));

        capture("1", "The boiler was serviced yesterday", MARCH);

        assertThat(userMessage(chat.received().get(0))).contains("Time: Friday 2024-03-01T00:30+09:00");
        assertThat(facts()).extracting(MemoryRecord::observedAt).containsExactly(MARCH);
    }

    @Test
    void aCorrectionSupersedesTheRecordThatItNames() {
        chat.reply(
                completion("{\"facts\":[{\"content\":\"We ship by rail\"}]}"),
                completion("{\"facts\":[{\"content\":\"We ship by barge\",\"replaces\":1,\"since\":\"2020-01-01\"}]}"));

        capture("1", "We ship by rail", MARCH);
        capture("2", "We switched from rail to barge", JUNE);

        assertThat(facts()).extracting(MemoryRecord::content).containsExactly("We ship by barge");
        assertThat(memory.store()
                        .history(ANA, facts().get(0).key())
                        .collectList()
                        .block())
                .extracting(MemoryRecord::content, MemoryRecord::validUntil)
                .contains(tuple("We ship by rail", JUNE));
    }

    @Test
    void aTruncatedReplyStoresNothingAndCanBeTriedAgain() {
        chat.otherwise(request -> completion(Map.of("content", "{\"facts\":[{\"content\":\"The pu"), "length"));
        assertThatThrownBy(() -> capture("1", "The pump is blue", JUNE)).hasMessageContaining("truncated");
        assertThat(facts()).isEmpty();

        chat.otherwise(request -> completion(PUMP));
        memory.extractPending(ANA).block();

        assertThat(facts()).hasSize(1);
    }

    @Test
    void aFactInTheFirstLineOfFortyKilobytesIsStored() {
        chat.otherwise(
                request -> completion(userMessage(request).contains("user: The pump") ? PUMP : "{\"facts\":[]}"));

        capture("1", "The pump is blue.\n" + "Nothing else of note happened that day.\n".repeat(1000), JUNE);

        assertThat(facts()).extracting(MemoryRecord::content).containsExactly("The pump is blue");
        assertThat(chat.received())
                .allSatisfy(request -> assertThat(Tokens.estimate(
                                request.json().at("/messages/0/content").asString() + userMessage(request)))
                        .isLessThanOrEqualTo(3100));
    }

    @Test
    void aRepeatedIndexWritesNothing() {
        vectors.otherwise(request ->
                data(List.of(item(0, List.of(1, 1)), item(0, List.of(1, 2)), item(2, List.of(1, 3)))));

        StepVerifier.create(memory.remember(ANA, List.of(Fact.of("oak"), Fact.of("tin"), Fact.of("fog"))))
                .verifyError(UnavailableException.class);
        assertThat(facts()).isEmpty();
    }

    @Test
    void aBadKeyFailsTheCapture() {
        vectors.otherwise(request -> error(401, "invalid_api_key", ""));

        StepVerifier.create(captureTwo()).verifyError(UnavailableException.class);
    }

    @Test
    void aRefusedTextFailsOnlyItsTurn() {
        vectors.otherwise(
                request -> inputs(request).contains("user: poison") ? error(400, "bad", "") : embeddings(request, 2));

        StepVerifier.create(captureTwo().map(Written::outcome))
                .expectNext(Written.Outcome.REFUSED, Written.Outcome.CREATED)
                .verifyComplete();
    }

    private Flux<Written> captureTwo() {
        return memory.capture(
                ANA, Flux.just(Turn.of("c", "1", "user", "poison", JUNE), Turn.of("c", "2", "user", "fine", JUNE)));
    }

    private void capture(String id, String text, Instant at) {
        memory.capture(ANA, Mono.just(Turn.of("c", id, "user", text, at)))
                .then(memory.extractPending(ANA))
                .block();
    }

    private List<MemoryRecord> facts() {
        return memory.store()
                .list(ANA)
                .filter(record -> !record.isEpisode())
                .collectList()
                .block();
    }
}
