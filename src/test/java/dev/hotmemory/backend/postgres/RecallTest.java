package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.ALICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

@Timeout(60)
class RecallTest {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    /** Sizes on both sides of what a table page holds. */
    @ParameterizedTest
    @ValueSource(ints = {384, 1536, 3072, 16_000})
    void vectorsOfAnyWidthAreStoredAndFound(int dimensions) {
        Memory memory = postgres.memory(
                Memory.builder(TestServer.backend(postgres.schema)).embedder(new TestEmbedder("wide", dimensions)));
        List<Fact> facts = IntStream.range(0, 60)
                .mapToObj(n -> Fact.of(IntStream.rangeClosed(0, n)
                        .mapToObj(i -> "w" + n + "x" + i)
                        .collect(Collectors.joining(" "))))
                .toList();
        memory.remember(ALICE, facts).block();
        for (Fact fact : List.of(facts.get(0), facts.get(59))) {
            assertThat(memory.candidates(ALICE, fact).blockFirst().record().content())
                    .isEqualTo(fact.content());
            assertThat(memory.recall(ALICE, fact.content())
                            .block()
                            .records()
                            .get(0)
                            .content())
                    .isEqualTo(fact.content());
        }
    }

    @Test
    void vectorsWiderThanPgvectorHoldsAreRefusedAtOpen() {
        StepVerifier.create(postgres.build(postgres.at(TestServer.url())).open(Fixture.opening(16_001)))
                .verifyErrorMatches(error ->
                        error instanceof RefusedException && error.getMessage().contains("16,000"));
    }

    @Test
    void vectorsOfExtremeLengthKeepTheirDirection() {
        Backend backend = postgres.open();
        backend.commit(Fixture.adding(List.of(
                        Fixture.row(ALICE, "huge", "x", 3e37f, 4e37f),
                        Fixture.row(ALICE, "tiny", "x", 4e-37f, 3e-37f))))
                .block();
        var search = Ranker.search(
                new Selection(List.of(ALICE), Filter.any(), Fixture.NOW, null),
                Ranking.VECTOR,
                "",
                new float[] {1e30f, 0},
                2,
                false,
                List.of());
        assertThat(backend.search(search).block().knowledge().candidates().stream()
                        .mapToDouble(Candidate::distance)
                        .sorted()
                        .toArray())
                .containsExactly(new double[] {0.2, 0.4}, within(1e-6));
    }

    @ParameterizedTest
    @EnumSource
    void recallIsOneRoundTripAndASmallScopeGetsAllItsRows(Ranking ranking) throws IOException {
        try (var link = new FaultyLink()) {
            Memory memory = postgres.memory(
                    Memory.builder(postgres.at(link.url()).poolSize(1).build()).embedder(new TestEmbedder()));
            // Under a linguistic collation these neighbours sort between acme/alice/ and acme/alice0.
            List<Scope> neighbours =
                    List.of(Scope.of("acme", "alice-x"), Scope.of("acme", "Alice"), Scope.of("acme", "alice_"));
            memory.store()
                    .putAll(Flux.range(0, 600).map(n -> Draft.of(neighbours.get(n % 3), "k" + n, Fact.of("kiln"))))
                    .blockLast();
            memory.remember(
                            ALICE.child("studio"),
                            List.of(Fact.of("The old kiln is cold"), Fact.of("A second kiln arrives in May")))
                    .block();

            int before = link.roundTrips();
            assertThat(memory.recall(RecallQuery.of("kiln", ALICE).withRanking(ranking))
                            .block()
                            .records())
                    .map(MemoryRecord::content)
                    .containsExactlyInAnyOrder("The old kiln is cold", "A second kiln arrives in May");
            assertThat(link.roundTrips() - before).isEqualTo(1);
        }
    }

    @Test
    void stalledModelsHoldNoConnectionOfAPoolOfOne() {
        var embedder = new TestEmbedder();
        var extractor = new TestExtractor();
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().thenReturn(List.of()));
        Memory memory = postgres.memory(
                Memory.builder(postgres.at(TestServer.url()).poolSize(1).build())
                        .embedder(embedder)
                        .extractor(extractor));
        memory.capture(ALICE, Mono.just(Turn.of("chat", "1", "Ana", "I have a kiln", Fixture.NOW)))
                .blockLast();
        var extraction = memory.extractPending(ALICE).toFuture();
        await().until(() -> !extractor.calls.isEmpty());
        embedder.before(texts -> texts.contains("Stalled") ? release.asMono() : Mono.empty());
        var write = memory.remember(ALICE, Fact.of("Stalled")).toFuture();
        await().until(() -> embedder.texts().contains("Stalled"));

        assertThat(memory.recall(ALICE, "kiln").block().records()).hasSize(1);
        assertThat(release.tryEmitEmpty()).isEqualTo(Sinks.EmitResult.OK);
        assertThat(extraction.join()).isEmpty();
        assertThat(write.join().outcome()).isEqualTo(Written.Outcome.CREATED);
    }

    @ParameterizedTest(name = "analyzed: {0}")
    @ValueSource(booleans = {false, true})
    void listOfASmallScopeFetchesNoRowOfItsNeighbours(boolean analyzed) {
        Backend backend = postgres.open();
        postgres.sql("alter table SCHEMA.records set (autovacuum_enabled = off)");
        backend.commit(Fixture.adding(IntStream.range(0, 20_000)
                        .mapToObj(i -> Fixture.row(i < 50 ? ALICE : Scope.of("acme", "a" + i % 100), "k" + i, "kiln"))
                        .toList()))
                .block();
        postgres.sql(analyzed ? "analyze SCHEMA.records" : "select 1");

        List<String> answers = postgres.sql("""
     select count(*) from SCHEMA.scan_records('{"newest": true, "at": "2025-01-01", "take": 10, "vectors": false,
         "filter": {"kinds": ["fact"]}, "scopes": [{"tenant": "acme", "path": "/alice/"}]}');
     select idx_tup_fetch + seq_tup_read from pg_stat_xact_user_tables where relid = 'SCHEMA.records'::regclass""");

        assertThat(answers.get(0)).isEqualTo("10");
        assertThat(Long.parseLong(answers.get(1))).isBetween(10L, 200L);
    }
}
