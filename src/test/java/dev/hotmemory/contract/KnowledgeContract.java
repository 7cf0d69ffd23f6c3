package dev.hotmemory.contract;

import static dev.hotmemory.testing.TestConsolidator.observations;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.knowledge.Page;
import dev.hotmemory.knowledge.Pages;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Entities, observations and pages, as far as they rest on the backend. */
abstract class KnowledgeContract extends MemoryFixture {
    private final TestConsolidator consolidator = new TestConsolidator();

    KnowledgeContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void theGraphArmReachesAFactOfTheSameScopeByItsEntityInOneRead() {
        putAll(
                Draft.of(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Rui O'Neil")),
                Draft.of(ALICE, "near", Fact.of("He moved to Porto").withEntities("RUI  o'neil", "Porto")),
                Draft.of(ALICE, "far", Fact.of("It rains a lot").withEntities("Leeds")),
                Draft.of(BOB, "foreign", Fact.of("He owes money").withEntities("Rui O'Neil")));
        backend.calls.clear();

        Recall recall = recall(
                RecallQuery.of("manager", ALICE).withRanking(Ranking.TEXT).withGraph());

        assertThat(recall.records()).extracting(MemoryRecord::key).containsExactly("hit", "near");
        assertThat(recall.entities().keySet()).containsExactly("rui o'neil", "porto");
        assertThat(backend.calls).containsExactly("search", "read");
    }

    @Test
    void anObservationGoesWithItsSourceOnAnInstanceWithoutAConsolidator() {
        reopen(builder -> builder.consolidator(consolidator));
        putAll(about("a", "tea"), about("b", "tea"), about("c", "tea"), about("x", "car"), about("y", "car"));
        assertThat(memory.consolidate(ACME).block()).hasSize(2);

        reopen();
        backend.commits.clear();
        memory.supersede(ALICE, "a", Fact.of("A2").withSubject("tea")).block();
        assertThat(backend.commits).hasSize(1);
        assertThat(observations(memory, ALICE)).containsExactly("x + y");

        reopen(builder -> builder.consolidator(consolidator));
        memory.consolidate(ACME).block();
        store.delete(ALICE, "x").block();
        assertThat(consolidator.calls).containsExactly(List.of("a", "b", "c", "x", "y"), List.of("A2", "b", "c"));
        assertThat(observations(memory, ALICE)).containsExactly("A2 + b + c");
    }

    @Test
    void aPageIsFoundByItsCurrentNameAndContent() {
        Pages pages = memory.pages();
        Mono.when(
                        pages.create(ALICE, "ops/on call", "# Rota\n\nRui has the pager."),
                        pages.create(BOB, "Menu", "escalation soup"))
                .block();
        pages.rename(ALICE, "ops/on call", "escalation").block();

        assertThat(all(pages.search(ALICE, "escalation", 5)))
                .extracting(Page::name, Page::content)
                .containsExactly(tuple("escalation", "# Rota\n\nRui has the pager."));
        assertThat(all(pages.similar(ACME, "Menu escalation soup", 1)))
                .singleElement()
                .satisfies(match -> {
                    assertThat(match.page().name()).isEqualTo("Menu");
                    assertThat(match.similarity()).isCloseTo(1, within(1e-4));
                });
    }

    @Test
    void reconcilingEmbedsWhatWasWrittenWithoutAnEmbedderOnce() {
        reopenBare(UnaryOperator.identity());
        putAll(
                Draft.of(
                        ALICE,
                        "seat",
                        Fact.of("aisle seats").withCues("where to sit").withValidFrom(MARCH)),
                Draft.of(
                        ALICE,
                        "seat",
                        Fact.of("window seats").withCues("which side").withValidFrom(JUNE)));
        memory.pages().create(ALICE, "Travel", "by night train").block();

        reopen();
        assertThat(memory.reconcile(ACME).block()).isEqualTo(3);
        assertThat(embedder.texts())
                .containsExactlyInAnyOrder(
                        "aisle seats", "where to sit", "window seats", "which side", "Travel by night train");
        assertThat(all(memory.pages().similar(ALICE, "night train", 1))).hasSize(1);

        backend.commits.clear();
        assertThat(memory.reconcile(ACME).block()).isZero();
        assertThat(backend.commits).isEmpty();
    }

    private static Draft about(String key, String subject) {
        return Draft.of(ALICE, key, Fact.of(key).withSubject(subject).withCues("what about " + subject));
    }

    @Test
    void pagesDoNotTakeThePlacesOfCandidates() {
        Flux.range(0, 9)
                .flatMap(i -> memory.pages().create(ALICE, "kiln " + i, "kiln"))
                .blockLast();
        memory.remember(
                        ALICE,
                        List.of(
                                Fact.of("The kiln in the old yard is cold"),
                                Fact.of("A second kiln arrives by barge in May"),
                                Fact.of("Ana drinks tea")))
                .block();

        assertThat(all(memory.candidates(List.of(ALICE), Fact.of("kiln"), 2)))
                .map(hit -> hit.record().content())
                .containsExactlyInAnyOrder("The kiln in the old yard is cold", "A second kiln arrives by barge in May");
    }
}
