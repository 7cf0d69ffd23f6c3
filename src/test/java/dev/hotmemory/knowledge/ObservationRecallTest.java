package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Tags;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ObservationRecallTest extends ObservationFixture {
    private static final RecallQuery TEA = RecallQuery.of("tea", ALICE).withRanking(Ranking.TEXT);

    @Test
    void aPreferredObservationTakesThePlaceOfItsSourcesAndTheNextResultMovesUp() {
        about("drink", "tea", "tea tea");
        about("other", "tea is sold in the shop by the old harbour gate");
        consolidator.answer(facts -> TestConsolidator.joinBySubject(facts)
                .map(sums -> List.of(sums.get(0).withContent("likes tea a lot"))));
        consolidate();
        backend.calls.clear();

        assertThat(found(TEA.withLimit(2))).containsExactlyInAnyOrder("tea", "tea tea");
        assertThat(found(TEA.withLimit(2).withObservationsPreferred()))
                .containsExactly("likes tea a lot", "tea is sold in the shop by the old harbour gate");
        assertThat(found(TEA.withLimit(1).withObservationsPreferred()))
                .singleElement()
                .isIn("tea", "tea tea");
        assertThat(backend.calls).containsOnly("search");
    }

    @Test
    void evidenceThatTheSearchFoundIsNotReadAgain() {
        about("drink", "green tea", "black tea");
        consolidate();
        backend.calls.clear();

        Recall recall = recall(TEA.withObservationsPreferred().withEvidenceBudget(100));

        assertThat(backend.calls).containsExactly("search");
        assertThat(recall.text()).isEqualTo("black tea + green tea");
        assertThat(recall.evidence()).singleElement().satisfies(evidence -> {
            assertThat(evidence.facts()).containsExactly(get("black tea"), get("green tea"));
            assertThat(evidence.complete()).isTrue();
        });
    }

    @Test
    void theBestObservationGetsTheEvidenceBudgetFirst() {
        about("tea tea", "aaaa", "bbbb");
        about("tea and other drinks", "cccc", "dddd");
        consolidator.answer(facts -> Mono.just(Stream.of(facts.subList(0, 2), facts.subList(2, 4))
                .map(pair -> Fact.of(pair.get(0).subject())
                        .withSources(
                                pair.get(0).id().toString(), pair.get(1).id().toString()))
                .toList()));
        consolidate();
        backend.calls.clear();

        Recall recall =
                recall(TEA.withFilter(Filter.any().withTags(Tags.OBSERVATION)).withEvidenceBudget(12));

        assertThat(recall.evidence())
                .extracting(
                        evidence -> evidence.observation().content(),
                        evidence -> evidence.facts().size(),
                        Recall.Evidence::complete)
                .containsExactly(tuple("tea tea", 2, true), tuple("tea and other drinks", 1, false));
        assertThat(backend.calls).containsExactly("search", "read");
    }

    @Test
    void anObservationBringsTheChunksOfItsSources() {
        extractor.answer(TestExtractor::noteEachPassage);
        capture(turn("1", "one"), turn("2", "two"));
        memory.extractPending(ALICE).block();
        consolidator.answer(facts -> Mono.just(List.of(Fact.of("tea"))));
        consolidate();

        assertThat(recall(TEA.withChunkBudget(100)).chunks())
                .extracting(Recall.Chunk::text)
                .containsExactlyInAnyOrder("Ana: one", "Ana: two");
    }

    private List<String> found(RecallQuery query) {
        return recall(query).records().stream().map(MemoryRecord::content).toList();
    }
}
