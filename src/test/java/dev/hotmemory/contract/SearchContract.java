package dev.hotmemory.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Vectors;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Rankings, as-of answers and episodes. */
abstract class SearchContract extends MemoryFixture {
    SearchContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    private List<String> keys(SearchQuery query) {
        return all(store.search(query).map(hit -> hit.record().key()));
    }

    @Test
    void vectorRankingIsTheExactOrderOfDistance() {
        var random = new Random(7);
        Supplier<String> words =
                () -> random.ints(6, 0, 40).mapToObj(word -> "w" + word).collect(Collectors.joining(" "));
        putAll(IntStream.range(0, 300)
                .mapToObj(i -> Draft.of(
                        i % 3 == 0 ? BOB : ALICE,
                        "k" + i,
                        Fact.of(words.get()).withKind(i % 4 == 0 ? Kind.EPISODE : Kind.FACT)))
                .toArray(Draft[]::new));
        String query = words.get();
        ToDoubleFunction<MemoryRecord> distance =
                record -> Vectors.distance(embedder.vector(query), embedder.vector(record.content()));

        List<Hit> hits = all(store.search(SearchQuery.of(query, ALICE).withRanking(Ranking.VECTOR)));

        assertThat(hits)
                .extracting(Hit::record)
                .isEqualTo(all(store.list(ALICE)
                        .sort(Comparator.comparingDouble(distance))
                        .take(10)));
        assertThat(hits)
                .allSatisfy(hit -> assertThat(hit.distance().orElseThrow())
                        .isCloseTo(distance.applyAsDouble(hit.record()), within(1e-5)));
    }

    @Test
    void equalDistancesAreNewestFirstThenById() {
        put("old", "same words");
        clock.advance(Duration.ofSeconds(1));
        putAll(draft("b", "same words"), draft("a", "same words"), draft("c", "same words"));

        assertThat(keys(SearchQuery.of("same", ALICE).withRanking(Ranking.VECTOR)))
                .containsExactly("a", "b", "c", "old");
        assertThat(keys(SearchQuery.of("same", ALICE)
                        .withRanking(Ranking.VECTOR)
                        .withLimit(2)))
                .containsExactly("a", "b");
    }

    @Test
    void everyRankingFindsTheMatchAndSeesOnlyListedRecordsOfItsScope() {
        putAll(
                draft("match", "The boiler was serviced"),
                draft("other", "Lunch is at noon"),
                draft("old", "boiler serviced"),
                draft("old", "Replaced text"),
                draft("deleted", "boiler serviced"),
                Draft.of(ALICE, "lapsed", Fact.of("boiler serviced").withForgetAfter(NOW)),
                Draft.of(BOB, "his", Fact.of("boiler serviced")));
        assertThat(keys(SearchQuery.of("boiler", ALICE))).contains("deleted");
        store.delete(ALICE, "deleted").block();

        for (Ranking ranking : Ranking.values()) {
            List<String> found = keys(SearchQuery.of("boiler serviced", ALICE).withRanking(ranking));
            assertThat(found)
                    .as(ranking.name())
                    .startsWith("match")
                    .isSubsetOf("match", "other", "old")
                    .doesNotHaveDuplicates();
        }
    }

    @Test
    void cuesCountInFusedAndNotInVector() {
        putAll(
                Draft.of(ALICE, "cued", Fact.of("Use the red valve").withCues("how stop leak")),
                draft("near", "how stop music"));
        SearchQuery query = SearchQuery.of("leak", ALICE);

        assertThat(keys(query.withRanking(Ranking.FUSED))).startsWith("cued");
        assertThat(keys(SearchQuery.of("how stop leak", ALICE).withRanking(Ranking.VECTOR)))
                .startsWith("near");
    }

    @Test
    void searchSyntaxInAQueryIsOnlyText() {
        put("k", "The disk is full");

        for (Ranking ranking : Ranking.values()) {
            for (String query : List.of(
                    "disk: full", "(disk", "\"disk' OR 1=1 --", "disk & !full | \\", "NOT disk AND", "disk\0\ud83d")) {
                assertThat(keys(SearchQuery.of(query, ALICE).withRanking(ranking)))
                        .as(ranking + " " + query)
                        .containsExactly("k");
            }
            assertThat(keys(SearchQuery.of("", ALICE).withRanking(ranking))).hasSize(ranking == Ranking.TEXT ? 0 : 1);
        }
    }

    @Test
    void randomSyntaxInAnyFieldOrQueryIsOnlyText() {
        var random = new Random(Long.getLong("seed", 3));
        List<Draft> drafts = IntStream.range(0, 12)
                .mapToObj(i -> Draft.of(
                        ACME.child(syntax(random) + i),
                        syntax(random),
                        Fact.of("disk " + syntax(random))
                                .withSubject(syntax(random) + i)
                                .withTags(syntax(random) + i)
                                .withCues(syntax(random))))
                .toList();
        putAll(drafts.toArray(Draft[]::new));

        for (Draft draft : drafts) {
            Fact fact = draft.fact();
            MemoryRecord stored = store.get(draft.scope(), draft.key()).single().block();
            assertThat(List.of(stored.content(), stored.subject(), stored.tags(), stored.cues()))
                    .containsExactly(fact.content(), fact.subject(), fact.tags(), fact.cues());
            Filter filter = Filter.any()
                    .withSubject(fact.subject())
                    .withTags(fact.tags().get(0));
            assertThat(all(store.list(List.of(ACME), filter, 20))).containsExactly(stored);
            for (Ranking ranking : Ranking.values()) {
                String query = syntax(random) + " disk " + syntax(random);
                assertThat(keys(SearchQuery.of(query, draft.scope()).withRanking(ranking)))
                        .as("%s %s", ranking, query)
                        .containsExactly(draft.key());
            }
        }
        for (Draft draft : drafts) {
            assertThat(memory.erase(draft.scope()).block()).isEqualTo(1);
        }
    }

    /** Pieces of SQL, patterns, search syntax and formats, between two letters. */
    private static String syntax(Random random) {
        String[] pieces =
                "'~''~\"~\\~\\'~%~_~%s~%2F~$1~$$~?~;~--~/*~*/~(~)~[~]~{~}~:~*~&~|~!~^~+~,~.~/~@~ ~\n~\t~ OR 1=1 ~ NOT ~null~é~東~😀"
                        .split("~", -1);
        return random.ints(8, 0, pieces.length).mapToObj(i -> pieces[i]).collect(Collectors.joining("", "x", "x"));
    }

    @Test
    void asOfChoosesOneRevisionOfEachKeyBeforeTheCut() {
        putAll(Stream.concat(
                        IntStream.range(0, 120)
                                .mapToObj(i -> Draft.of(
                                        ALICE, "later" + i, Fact.of("ship by").withValidFrom(JULY))),
                        Stream.of(
                                Draft.of(
                                        ALICE,
                                        "carrier",
                                        Fact.of("We ship by rail").withValidFrom(MARCH)),
                                Draft.of(
                                                ALICE,
                                                "carrier",
                                                Fact.of("We ship by barge").withValidFrom(JUNE))
                                        .closingPrevious(),
                                draft("undated", "ship first wording"),
                                draft("undated", "ship second wording"),
                                Draft.of(ALICE, "ended", Fact.of("ship ended").withValidUntil(APRIL)),
                                draft("lapsed", "ship once"),
                                Draft.of(ALICE, "lapsed", Fact.of("ship lapsed").withForgetAfter(NOW))))
                .toArray(Draft[]::new));

        for (Ranking ranking : Ranking.values()) {
            RecallQuery query =
                    RecallQuery.of("ship by", ALICE).withRanking(ranking).withLimit(3);
            assertThat(recall(query.withAsOf(APRIL)).records())
                    .as(ranking.name())
                    .extracting(MemoryRecord::content)
                    .containsExactlyInAnyOrder("We ship by rail", "ship first wording");
            assertThat(recall(query.withAsOf(JUNE)).records())
                    .as(ranking.name())
                    .extracting(MemoryRecord::content)
                    .containsExactlyInAnyOrder("We ship by barge", "ship first wording");
        }
        assertThat(recall(RecallQuery.of("wording", ALICE).withLimit(1).withAsOf(NOW))
                        .text())
                .isEqualTo("ship second wording");
    }

    @Test
    void aRecallLimitsFactsAndEpisodesEachInOneBackendCall() {
        putAll(IntStream.range(0, 8)
                .mapToObj(
                        i -> Draft.of(ALICE, "k" + i, Fact.of("pump " + i).withKind(i < 4 ? Kind.EPISODE : Kind.FACT)))
                .toArray(Draft[]::new));

        for (Ranking ranking : Ranking.values()) {
            backend.calls.clear();
            RecallQuery query = RecallQuery.of("pump", ALICE).withLimit(2).withRanking(ranking);
            assertThat(recall(query).records())
                    .extracting(MemoryRecord::kind)
                    .containsExactly(Kind.FACT, Kind.FACT, Kind.EPISODE, Kind.EPISODE);
            assertThat(backend.calls).hasSize(1);
            assertThat(recall(query.withEpisodes(Episodes.NONE)).records())
                    .extracting(MemoryRecord::kind)
                    .containsExactly(Kind.FACT, Kind.FACT);
        }
    }

    @Test
    void citedEpisodesComeInOneReadAndOnlyFromTheScopes() {
        Fact talk = Fact.of("first wording").withKind(Kind.EPISODE);
        List<Written> cited = putAll(
                Draft.of(ALICE, "talk", talk),
                Draft.of(ALICE, "talk", talk.withContent("second wording")),
                Draft.of(BOB, "talk", talk),
                Draft.of(ALICE, "lapsed", talk.withForgetAfter(NOW)));
        String own = cited.get(0).id().toString();
        put(
                ALICE,
                "k",
                Fact.of("The pump")
                        .withSources(
                                "a/k@²",
                                own,
                                own,
                                cited.get(2).id().toString(),
                                cited.get(3).id().toString(),
                                ALICE + "/missing@1",
                                ALICE + "/k@1"));
        backend.calls.clear();

        assertThat(recall(RecallQuery.of("pump", ALICE).withEpisodes(Episodes.CITED))
                        .text())
                .isEqualTo("The pump\nfirst wording");
        assertThat(backend.calls).hasSize(2);
    }

    @Test
    void theReplyToAMatchingTurnIsFoundByItsContext() {
        List<Turn> turns = new ArrayList<>();
        IntStream.range(0, 200).forEach(i -> turns.add(turn("f" + i, "filler number " + i)));
        turns.add(100, turn("question", "Which instrument does your niece play?"));
        turns.add(101, Turn.of("chat", "answer", "Bo", "Oboe, mostly.", MARCH));
        capture(turns.toArray(Turn[]::new));

        for (Ranking ranking : List.of(Ranking.HYBRID, Ranking.TEXT)) {
            assertThat(recall(RecallQuery.of("niece instrument", ALICE)
                                    .withRanking(ranking)
                                    .withLimit(4))
                            .text())
                    .as(ranking.name())
                    .contains("[2026-03-01] Bo: Oboe, mostly.");
        }
    }
}
