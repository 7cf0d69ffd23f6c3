package dev.hotmemory.recall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.model.Reranker;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import dev.hotmemory.value.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** The optional stages between ranking and the block. */
class StagesTest extends MemoryFixture {
    private static final RecallQuery PUMP = RecallQuery.of("pump seal", ALICE);

    private List<String> keys(RecallQuery query) {
        return recall(query).records().stream().map(MemoryRecord::key).toList();
    }

    private static Draft dated(String key, String content, Instant at) {
        return Draft.of(ALICE, key, Fact.of(content).withValidFrom(at));
    }

    @Test
    void recencyBreaksATieButAnOldBestMatchBeatsANewPoorOne() {
        Instant old = NOW.minus(Duration.ofDays(900));
        putAll(
                dated("a-old", "pump seal", old),
                dated("b-new", "pump seal", NOW),
                dated("c-poor", "lunch is at noon near the pump house", NOW));

        for (Ranking ranking : List.of(Ranking.HYBRID, Ranking.VECTOR)) {
            assertThat(keys(PUMP.withRanking(ranking))).containsExactly("a-old", "b-new", "c-poor");
            assertThat(keys(PUMP.withRanking(ranking).withRecency(Recency.LINEAR)))
                    .containsExactly("b-new", "a-old", "c-poor");
        }
    }

    @Test
    void recencyHasTheStatedValues() {
        putAll(
                dated("old", "pump seal", NOW.minus(Duration.ofDays(180))),
                dated("future", "pump seal", NOW.plusSeconds(99)),
                draft("undated", "pump seal"));

        Recall recall = recall(PUMP.withRanking(Ranking.VECTOR)
                .withRecency(Recency.EXPONENTIAL)
                .withExplanation());

        assertThat(recall.explanations())
                .extracting(why -> why.id().key(), why -> why.signals().get(Signal.RECENCY))
                .containsExactly(tuple("future", 0.1 * 0.5), tuple("undated", null), tuple("old", 0.1 * -0.25));
    }

    @Test
    void aTimeWindowFindsARecordThatNoOtherArmReaches() {
        putAll(Stream.concat(
                        IntStream.range(0, 150).mapToObj(i -> dated("k" + i, "pump seal", JULY)),
                        Stream.of(dated("then", "pump seal changed", APRIL)))
                .toArray(Draft[]::new));

        assertThat(keys(PUMP.withLimit(100).withBudget(9999))).doesNotContain("then");
        assertThat(keys(PUMP.withTimeWindow(TimeRange.between(MARCH, JUNE))))
                .hasSize(10)
                .startsWith("then");
        assertThat(embedder.queries).hasSize(2);
    }

    @Test
    void aRerankerSeesABoundedListOfDatedTextsAndDecidesTheOrder() {
        putAll(IntStream.range(0, 150)
                .mapToObj(
                        i -> dated("k" + i, i == 7 ? "pump seal odd one" : i < 60 ? "pump seal" : "other " + i, MARCH))
                .toArray(Draft[]::new));
        var seen = new AtomicReference<List<String>>();
        Reranker logits = (query, texts) -> {
            seen.set(texts);
            return Mono.just(texts.stream()
                    .map(text -> text.contains("odd") ? 0.0 : text.contains("other") ? Double.NaN : -5)
                    .toList());
        };

        Recall recall =
                recall(PUMP.withReranker(logits).withFloor(Floor.RERANKER, 0.5).withExplanation());

        assertThat(recall.explanations())
                .containsExactly(
                        new Recall.Explanation(RecordId.of(ALICE, "k7", 1), 0.5, Map.of(Signal.RERANKER, 0.5)));
        assertThat(seen.get()).hasSizeBetween(50, 100).allMatch(text -> text.startsWith("[2026-03-01] "));
    }

    @Test
    void floorsAreInclusiveAndAllApply() {
        putAll(draft("best", "pump seal"), draft("half", "pump room"), draft("none", "lunch menu"));
        double second = recall(PUMP.withExplanation()).explanations().get(1).score();

        assertThat(keys(PUMP.withFloor(Floor.FINAL, second))).containsExactly("best", "half");
        assertThat(keys(PUMP.withFloor(Floor.TEXT, 0.01))).containsExactly("best", "half");
        assertThat(keys(PUMP.withFloor(Floor.TEXT, 0.01).withFloor(Floor.SIMILARITY, 0.9)))
                .containsExactly("best");
    }

    @Test
    void anExplanationAddsUpChangesNothingAndCostsNoRead() {
        capture(turn("1", "Is the pump fine?"), turn("2", "The seal leaks"));
        backend.calls.clear();
        Recall plain = recall(PUMP);
        Recall explained = recall(PUMP.withExplanation());

        assertThat(plain.explanations()).isEmpty();
        assertThat(explained.text()).isEqualTo(plain.text());
        assertThat(backend.calls).containsExactly("search", "search");
        assertThat(explained.explanations())
                .hasSize(2)
                .allSatisfy(why -> assertThat(why.signals().values().stream()
                                .mapToDouble(points -> points)
                                .sum())
                        .isCloseTo(why.score(), within(1e-9)));
    }
}
