package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Signal;
import dev.hotmemory.value.Tags;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

class EntitiesTest extends MemoryFixture {
    private static final RecallQuery MANAGER =
            RecallQuery.of("manager", ALICE).withRanking(Ranking.TEXT).withGraph();

    @Test
    void namesMatchWhateverTheirCaseSpacingOrComposition() {
        assertThat(Tags.entity(" Große  Straße")).isEqualTo(Tags.entity("GROSSE STRASSE"));
        assertThat(Tags.entity("Οδός")).isEqualTo(Tags.entity("ΟΔΌΣ"));
        assertThat(Tags.entity("Jos\u00e9"))
                .isEqualTo(Tags.entity("JOSE\u0301"))
                .isNotEqualTo(Tags.entity("Jose"));
    }

    @Test
    void aBadNameIsRefused() {
        assertRefused(memory.remember(ALICE, Fact.of("x").withEntities(" ")), "blank");
        assertRefused(memory.remember(ALICE, Fact.of("x").withEntities("n".repeat(513))), "512 bytes");
    }

    @Test
    void tagsAndEntitiesAreSetApart() {
        Fact fact = Fact.of("Rui is in Porto");
        put(ALICE, "k", fact.withTags("work").withEntities("Rui", "rui"));
        assertThat(put(ALICE, "k", fact.withEntities("RUI")).outcome()).isEqualTo(Written.Outcome.UNCHANGED);
        assertThat(put(ALICE, "k", fact.withTags("work")).outcome()).isEqualTo(Written.Outcome.UNCHANGED);

        put(ALICE, "k", fact.withTags("home"));
        assertThat(get("k").tags()).containsExactly("home", Tags.entity("Rui"));
        put(ALICE, "k", fact.withEntities("Porto"));
        assertThat(get("k").tags()).containsExactly("home", Tags.entity("Porto"));
    }

    @Test
    void theArmReadsNothingUnlessAskedAndAHitHasAnEntity() {
        put(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Rui"));
        put("other", "The roof leaks");
        backend.calls.clear();

        recall(RecallQuery.of("manager", ALICE));
        recall(RecallQuery.of("roof", ALICE).withRanking(Ranking.TEXT).withGraph());

        assertThat(backend.calls).containsExactly("search", "search");
    }

    @Test
    void aRareEntityBringsItsFactIntoAFullListAndAHubDoesNotFloodIt() {
        put(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Rui", "Ana"));
        put(ALICE, "rare", Fact.of("He moved to Porto").withEntities("Rui"));
        clock.advance(Duration.ofDays(1));
        all(store.putAll(Flux.range(0, 300)
                .map(i -> Draft.of(ALICE, "hub" + i, Fact.of("Item " + i).withEntities("Ana")))));
        RecallQuery query = RecallQuery.of("Her manager is Rui", ALICE)
                .withRanking(Ranking.VECTOR)
                .withExplanation();
        List<MemoryRecord> plain = recall(query).records();

        Recall recall = recall(query.withGraph());

        assertThat(plain).extracting(MemoryRecord::key).doesNotContain("rare");
        assertThat(recall.records()).hasSize(10).containsAll(plain.subList(0, 5));
        assertThat(recall.records()).extracting(MemoryRecord::key).startsWith("hit", "rare");
        assertThat(recall.explanations().get(1).signals()).containsOnlyKeys(Signal.ENTITIES);
    }

    @Test
    void aHubIsFollowedToAtMost200Facts() {
        put(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Ana"));
        clock.advance(Duration.ofDays(1));
        all(store.putAll(Flux.range(0, 300)
                .map(i -> Draft.of(ALICE, "hub" + i, Fact.of("Item " + i).withEntities("Ana")))));

        assertThat(recall(MANAGER.withLimit(1000).withBudget(100_000)).records())
                .hasSize(1 + 200);
    }

    @Test
    void neighboursObeyTheFilterTheTimeAndForgetting() {
        Fact rui = Fact.of("Her manager is Rui")
                .withEntities("Rui")
                .withTags("work")
                .withValidFrom(MARCH);
        put(ALICE, "hit", rui);
        put(ALICE, "fine", rui.withContent("He cycles"));
        put(ALICE, "private", rui.withContent("He is ill").withTags("health"));
        put(ALICE, "later", rui.withContent("He left").withValidFrom(JUNE));
        put(ALICE, "lapsed", rui.withContent("He is away").withForgetAfter(JULY));

        Recall recall = recall(MANAGER.withAsOf(APRIL).withFilter(Filter.any().withTags("work")));

        assertThat(recall.records()).extracting(MemoryRecord::key).containsExactly("hit", "fine");
    }

    @Test
    void theRerankerSeesTheNeighbours() {
        put(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Rui"));
        put(ALICE, "near", Fact.of("He moved to Porto").withEntities("Rui"));

        Recall recall = recall(MANAGER.withReranker((query, texts) -> Mono.just(
                texts.stream().map(text -> text.contains("Porto") ? 0.9 : 0.1).toList())));

        assertThat(recall.records()).extracting(MemoryRecord::key).containsExactly("near", "hit");
    }
}
