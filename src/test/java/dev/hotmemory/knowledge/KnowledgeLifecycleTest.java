package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.ingest.Document;
import dev.hotmemory.lifecycle.Archive;
import dev.hotmemory.lifecycle.Counts;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Arms;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Entities, observations and pages under export, erasure, counting, changes and documents. */
class KnowledgeLifecycleTest extends ObservationFixture {
    private static final RecallQuery GRAPH =
            RecallQuery.of("manager", ALICE).withRanking(Ranking.TEXT).withGraph();

    @Test
    void anImportIsSearchableStaysConsolidatedAndKeepsObservationsTiedToTheirSources() {
        writeOneOfEach();
        List<String> lines = all(memory.archive().export(ALICE, Archive.Vectors.OMIT));

        addConsolidator(); // On empty storage.
        assertThat(contents(ALICE)).isEmpty();
        memory.archive().importInto(ALICE, Flux.fromIterable(lines)).block();

        assertThat(all(memory.pages().similar(ALICE, "train", 5)))
                .extracting(match -> match.page().name())
                .containsExactly("Travel");
        assertThat(recall(GRAPH).text()).contains("He cycles");
        assertThat(consolidate()).isEmpty();
        assertThat(consolidator.calls).hasSize(1);
        assertThat(observations()).hasSize(1);
        store.delete(ALICE, "near").block();
        assertThat(observations()).isEmpty();
    }

    @Test
    void allAreCountedAndErased() {
        writeOneOfEach();
        Counts counts = memory.scopes().counts(List.of(ALICE)).block().get(ALICE);
        assertThat(counts.byKind()).isEqualTo(Map.of(Kind.FACT, 3L, Kind.PROFILE, 1L));

        assertThat(memory.erase(ALICE).block()).isEqualTo(4);

        assertThat(contents(ACME)).isEmpty();
        assertThat(all(backend.states(ACME, ""))).isEmpty();
    }

    @Test
    void eachWriteIsOneChangeThatNamesItsObservationsAndPages() {
        about("tea", "a", "b");
        RecordId source = get("a").id();
        CompletableFuture<List<Change>> changes = memory.changes().collectList().toFuture();

        RecordId observation = consolidate().get(0).id();
        store.delete(ALICE, "a").block();
        RecordId page = memory.pages().create(ALICE, "Old", "text").block().id();
        RecordId renamed = memory.pages().rename(ALICE, "Old", "New").block().id();
        memory.close().block();

        assertThat(changes.join())
                .containsExactly(
                        new Change.Records(ALICE, List.of(observation), List.of()),
                        new Change.Records(ALICE, List.of(), List.of(source, observation)),
                        new Change.Records(ALICE, List.of(page), List.of()),
                        new Change.Records(ALICE, List.of(renamed), List.of(page)));
    }

    @Test
    void editingAChunkTakesOnlyTheObservationThatRestsOnIt() {
        extractor.answer(extraction -> {
            String[] words = extraction.text().strip().split(" ", -1);
            return Mono.just(List.of(Fact.of(words[1]).withSubject(words[0])));
        });
        load("tea a", "tea b", "tea c", "car x", "car y");
        consolidate();
        assertThat(observations()).containsExactlyInAnyOrder("a + b + c", "x + y");

        load("tea d", "tea b", "tea c", "car x", "car y");

        assertThat(observations()).containsExactly("x + y");
        consolidate();
        assertThat(consolidator.calls).last().isEqualTo(List.of("b", "c", "d"));
    }

    @Test
    void forgettingATurnWithItsFactsTakesTheirObservation() {
        extractor.answer(TestExtractor::noteEachPassage);
        RecordId turn = capture(turn("1", "one"), turn("2", "two")).get(0).id();
        memory.extractPending(ALICE).block();
        assertThat(consolidate()).hasSize(1);

        memory.forgetWithFacts(ALICE, List.of(turn)).block();

        assertThat(facts(ALICE)).containsExactly("Noted Ana: two");
    }

    @Test
    void aScopeCanTurnTheGraphArmOff() {
        writeOneOfEach();
        memory.scopes().setArms(ACME, Arms.ALL.withGraph(false)).block();
        backend.calls.clear();

        assertThat(recall(GRAPH).records()).extracting(MemoryRecord::key).doesNotContain("near");
        assertThat(backend.calls).containsExactly("search");
    }

    private void writeOneOfEach() {
        put(ALICE, "hit", Fact.of("Her manager is Rui").withEntities("Rui"));
        put(ALICE, "near", Fact.of("He cycles").withEntities("Rui"));
        consolidator.answer(facts -> Mono.just(List.of(Fact.of("Rui is sporty"))));
        consolidate();
        memory.pages().create(ALICE, "Travel", "by train").block();
    }

    private void load(String... sections) {
        String text = Stream.of(sections)
                .map(section -> section + " " + "=".repeat(60))
                .collect(Collectors.joining("\n\n"));
        memory.load(ALICE, Document.markdown("doc", text).withChunkLength(100)).block();
    }
}
