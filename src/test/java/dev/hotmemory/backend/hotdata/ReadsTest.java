package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Agreement;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

class ReadsTest extends HotdataFixture {
    private static HotdataBackend openBackend(EmbeddingSpace space) {
        HotdataBackend backend = builder().build();
        backend.open(new Opening(space, new SimpleMeterRegistry())).block();
        return backend;
    }

    @Test
    void everyReadAgreesWithTheOracleAndPushdownWithTheRanker() {
        HotdataBackend backend = openBackend(new EmbeddingSpace("ten", 10));
        var agreement = new Agreement(backend, 7, 12);
        for (int round = 0; round < 4; round++) {
            agreement.write(40);
            agreement.write(40);
            if (round == 2) {
                agreement.eraseAScope();
            }
            // Text statistics are exact for a pool that comes whole.
            agreement.check(Map.of(Ranking.VECTOR, 6, Ranking.TEXT, 20));
            agreement.checkAnswer(Ranking.VECTOR, round % 2 == 0);
            agreement.checkAnswer(Ranking.FUSED, true);
            agreement.checkAnswer(Ranking.FUSED, false);
        }
        backend.close().block();
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void findsEveryFormOfATermInAPoolTooLargeToFetch() {
        Memory memory = memory(builder(), null);
        Map<String, Fact> wanted = Map.of(
                "runs", Fact.of("zz She ran"),
                "happiness", Fact.of("zz Happy"),
                "hope", Fact.of("zz Hoping"),
                "possible", Fact.of("zz A possibility"),
                "cafe", Fact.of("zz The Café"),
                "棚卸", Fact.of("zz 明日は棚卸しです"),
                "gasket", Fact.of("zz By its cue").withCues("Which gaskets?"),
                "in May", Fact.of("zz By its date").withValidFrom(Instant.parse("2023-05-08T10:00:00Z")),
                "ids", Fact.of("zz An id"));
        Flux.range(0, 300)
                .map(i -> Draft.of(SCOPE, "a" + i, Fact.of("Filler number " + i)))
                .concatWith(Flux.fromIterable(wanted.entrySet())
                        .map(one -> Draft.of(SCOPE, "z" + one.getKey(), one.getValue())))
                .transform(memory.store()::putAll)
                .blockLast();

        wanted.forEach((query, fact) -> assertThat(
                        memory.store().search(SearchQuery.of(query, SCOPE)).toIterable())
                .as(query)
                .map(hit -> hit.record().content())
                .containsExactly(fact.content()));
    }

    @Test
    void estimatesStatisticsOverAllThatIsSelected() {
        Memory memory = open();
        Flux.range(0, 600)
                .map(i -> Draft.of(SCOPE, "k" + i, Fact.of(i % 2 == 0 ? "Pumps leak" : "Valves hold")))
                .transform(memory.store()::putAll)
                .blockLast();
        HotdataBackend backend = openBackend(null);
        var selection = new Selection(List.of(SCOPE), Filter.any(), Instant.now(), null);

        Pool pool = backend.search(Ranker.search(selection, Ranking.TEXT, "pump", null, 10, true, List.of()))
                .block()
                .knowledge();

        assertThat(pool.candidates()).hasSizeLessThan(150);
        assertThat(pool.size()).isEqualTo(600);
        assertThat(pool.documentFrequencies()[0]).isEqualTo(300);
        assertThat(pool.meanWords()).isCloseTo(2, within(0.2));
    }

    @Test
    void findsTwinsWhateverTheirCaseSpacingOrScript() {
        Memory memory = open();
        List<String> contents = List.of(
                "İSTANBUL  is\tbig", "ΟΔΟΣ Σ", "ПРИВЕТ, Ёж", "東京\u3000タワー", "\u212A \u2126 ẞ", "😀", "It's 100%");
        Flux.fromIterable(contents)
                .concatMap(content -> put(memory, "k" + content.hashCode(), content))
                .blockLast();
        HotdataBackend backend = openBackend(null);

        for (String content : contents) {
            Lookup lookup = Lookup.forReading();
            lookup.twins().add(new Fingerprint(SCOPE, "", Text.normalize(content)));
            assertThat(backend.read(lookup).block().records().map(MemoryRecord::content))
                    .containsExactly(content);
        }
    }

    @Test
    void keepsStateEntriesExactly() {
        HotdataBackend backend = openBackend(null);
        List<State> states = Stream.of("", " ", "a,\"b\"\r\nc\rd\n", "\\N", "null", "é😀'", "x".repeat(1 << 20))
                .map(value -> new State(StateKey.of(SCOPE, "//n," + Text.head(value, 20)), Long.MIN_VALUE + 1, value))
                .toList();

        for (State state : states) {
            backend.commit(new Commit(List.of(), List.of(), List.of(new Commit.Put(state, 0)), null))
                    .block();
        }

        assertThat(backend.states(Scope.of("acme"), "//n").toIterable()).containsExactlyInAnyOrderElementsOf(states);
        backend.close().block();
    }

    @Test
    void readsManyScopesAndALookupTooLargeForOneQuery() {
        Memory memory = open();
        List<Scope> scopes = IntStream.range(0, 3000)
                .mapToObj(i -> Scope.of("t", "u" + i + "x".repeat(100)))
                .toList();
        Flux.just(scopes.get(0).child("deep"), scopes.get(2999), Scope.of("t", "other"))
                .flatMap(scope -> memory.store().put(Draft.of(scope, "k", Fact.of("Here"))))
                .blockLast();
        Lookup lookup = Lookup.forCommit();
        scopes.forEach(scope -> lookup.heads().add(RecordKey.of(scope, "k")));
        HotdataBackend backend = openBackend(null);

        assertThat(LookupSql.slices(lookup)).hasSizeGreaterThan(1);
        assertThat(backend.read(lookup).block().rows()).hasSize(1);
        assertThat(backend.count(scopes, Instant.now()).collectList().block()).hasSize(2);
        backend.close().block();
    }

    @Test
    void erasingManyScopesSparesARecordWhoseIdIsOneOfTheirPaths() {
        Memory memory = open();
        Flux.just(SCOPE, SCOPE.child("k@1"))
                .flatMap(scope -> memory.store().put(Draft.of(scope, "k", Fact.of("Here"))))
                .blockLast();
        List<Scope> scopes =
                IntStream.range(0, 20).mapToObj(i -> SCOPE.child("k@" + i)).toList();
        HotdataBackend backend = openBackend(null);

        backend.commit(new Commit(scopes, List.of(), List.of(), null))
                .then(backend.close())
                .block();

        assertThat(ids(Table.MEMORY)).containsExactly(SCOPE + "/k@1");
    }

    @Test
    void followsTruncatedAndDeferredResults() {
        Memory memory = open();
        Flux.range(0, 30).flatMap(i -> put(memory, "k" + i, "Fact " + i)).blockLast();

        StandIn.configure("preview_rows", 7);
        assertThat(memory.store().list(SCOPE).count().block()).isEqualTo(30);
        StandIn.configure("force_async_query", true);
        assertThat(memory.store().list(SCOPE).count().block()).isEqualTo(30);

        assertThat(StandIn.takeRequests()).containsKeys("query_run", "result");
    }
}
