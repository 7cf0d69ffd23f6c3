package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import reactor.core.publisher.Mono;

class ConsolidationTest extends ObservationFixture {
    @Test
    void eachFactIsGivenOnceAndNeverWithAnotherScopes() {
        about("tea", "a", "b");
        put(BOB, "c", Fact.of("c").withSubject("tea"));
        put(ALICE, "ended", Fact.of("ended").withValidUntil(JUNE));
        capture(turn("1", "Hello"));
        memory.pages().create(ALICE, "Page", "text").block();

        MemoryRecord observation = store.get(consolidate().get(0).id()).block();
        backend.commits.clear();

        assertThat(consolidate()).isEmpty();
        assertThat(backend.commits).isEmpty();
        assertThat(consolidator.calls).containsExactly(List.of("a", "b"), List.of("c"));
        assertThat(observation.cited()).containsExactly(get("a").id(), get("b").id());
    }

    @Test
    void itResumesAfterAFailure() {
        about("tea", IntStream.range(100, 160).mapToObj(Integer::toString).toArray(String[]::new));
        consolidator.answer(facts -> facts.size() < 50
                ? Mono.error(new IllegalStateException("secret"))
                : TestConsolidator.joinBySubject(facts));
        assertThatThrownBy(this::consolidate)
                .isInstanceOf(UnavailableException.class)
                .hasMessageNotContaining("secret");
        assertThat(observations()).hasSize(1);

        consolidator.answer(TestConsolidator::joinBySubject);

        assertThat(consolidate()).hasSize(1);
        assertThat(consolidator.calls).extracting(List::size).containsExactly(50, 10, 10);
    }

    @Test
    void aRefusedBatchDoesNotHoldUpTheOthers() {
        about("tea", "a", "b");
        putAll(Draft.of(BOB, "x", Fact.of("x")), Draft.of(BOB, "y", Fact.of("y")));
        consolidator.answer(facts -> facts.get(0).scope().equals(ALICE)
                ? Mono.error(new RefusedException("declined"))
                : TestConsolidator.joinBySubject(facts));

        assertRefused(memory.consolidate(ACME), "declined");
        assertThat(observations()).containsExactly("x + y");
    }

    @Test
    void aSummaryCannotCiteOrReplaceWhatItWasNotGiven() {
        about("tea", "a", "b");
        RecordId foreign = put(BOB, "x", Fact.of("x")).id();
        consolidator.answer(facts -> Mono.just(List.of(
                Fact.of(" "),
                Fact.of("sum")
                        .withSources(foreign.toString())
                        .withReplaces(facts.get(0).id()))));

        List<Written> written = memory.consolidate(ALICE).block();

        assertThat(written)
                .singleElement()
                .satisfies(one -> assertThat(store.get(one.id()).block().sources())
                        .containsExactly(get("a").id().toString(), get("b").id().toString()));
        assertThat(get("a").content()).isEqualTo("a");
    }

    @Test
    void itIsRefusedWithoutAConsolidator() {
        reopen();
        assertRefused(memory.consolidate(ALICE), "needs a consolidator");
    }

    @TestFactory
    Stream<DynamicTest> anObservationGoesInTheWriteThatChangesItsSource() {
        Map<String, Function<RecordId, Mono<?>>> changes = Map.of(
                "put", id -> store.put(Draft.of(id.scope(), "a", Fact.of("new"))),
                "supersede", id -> memory.supersede(id.scope(), "a", Fact.of("new")),
                "replace", id -> memory.remember(id.scope(), Fact.of("new").withReplaces(id)),
                "invalidate", id -> memory.invalidate(id.scope(), "a"),
                "expire", id -> store.put(Draft.of(id.scope(), "a", Fact.of("a").withForgetAfter(JUNE))),
                "forget", id -> memory.forget(id.scope(), List.of(id)),
                "delete", id -> store.delete(id.scope(), "a"));
        return DynamicTest.stream(changes.keySet().stream(), name -> name, name -> {
            Scope scope = Scope.of(name);
            RecordId source = putAll(Draft.of(scope, "a", Fact.of("a")), Draft.of(scope, "b", Fact.of("b")))
                    .get(0)
                    .id();
            assertThat(memory.consolidate(scope).block()).hasSize(1);
            backend.commits.clear();

            changes.get(name).apply(source).block();

            assertThat(backend.commits).hasSize(1);
            assertThat(TestConsolidator.observations(memory, scope)).isEmpty();
            consolidator.calls.clear();
            memory.consolidate(scope).block();
            assertThat(consolidator.calls)
                    .singleElement()
                    .satisfies(given -> assertThat(given).contains("b").doesNotContain("a"));
        });
    }

    @Test
    void aNewSourceOrTagOfAFactLeavesItsObservation() {
        about("tea", "a", "b");
        consolidate();

        put(ALICE, "a", Fact.of("a").withSources("https://example.com").withTags("seen"));

        assertThat(consolidate()).isEmpty();
        assertThat(observations()).containsExactly("a + b");
        store.delete(ALICE, "a").block();
        assertThat(observations()).isEmpty();
    }

    @Test
    void anObservationLapsesWithItsFirstSourceAndIsSweptWithIt() {
        about("tea", "b", "c");
        put(ALICE, "a", Fact.of("a").withSubject("tea").withForgetAfter(NOW.plusSeconds(60)));
        RecordId observation = consolidate().get(0).id();

        clock.advance(Duration.ofSeconds(60));
        assertThat(observations()).isEmpty();
        all(store.sweep());

        assertThat(store.get(observation).block()).isNull();
        consolidate();
        assertThat(observations()).containsExactly("b + c");
    }

    @Test
    void anObservationHoldsOnlyWhileAllItsSourcesDo() {
        put(
                ALICE,
                "a",
                Fact.of("a")
                        .withValidFrom(MARCH)
                        .withValidUntil(NOW.plusSeconds(60))
                        .withEntities("Rui"));
        put(ALICE, "b", Fact.of("b").withValidFrom(JUNE));
        put(ALICE, "c", Fact.of("c"));

        MemoryRecord observation = store.get(consolidate().get(0).id()).block();
        assertThat(observation.validFrom()).isEqualTo(JUNE);
        assertThat(observation.validUntil()).isEqualTo(NOW.plusSeconds(60));
        assertThat(observation.entities()).containsExactly("rui");

        clock.advance(Duration.ofSeconds(60));
        consolidate();
        assertThat(observations()).containsExactly("b + c");
    }

    @Test
    void aFactThatSaysWhatAnObservationSaysOutlivesIt() {
        about("tea", "a", "b");
        consolidate();

        assertThat(remember(Fact.of("a + b")).outcome()).isEqualTo(Written.Outcome.CREATED);
        store.delete(ALICE, "a").block();

        assertThat(contents(ALICE)).containsExactlyInAnyOrder("b", "a + b");
    }

    @Test
    void observationsAndPagesAreNeverOfferedAsFactsToCorrect() {
        about("tea", "green tea", "black tea");
        consolidate();
        memory.pages().create(ALICE, "tea", "tea").block();

        assertThat(all(memory.candidates(ALICE, Fact.of("tea"))))
                .extracting(hit -> hit.record().content())
                .containsExactlyInAnyOrder("green tea", "black tea");
        capture(turn("1", "tea"));
        memory.extractPending(ALICE).block();

        assertThat(extractor.calls.get(0).known())
                .extracting(MemoryRecord::content)
                .containsExactlyInAnyOrder("green tea", "black tea");
    }

    @Test
    void aCorrectionReadsOnceUntilTheStoreHasAnObservation() {
        about("tea", "a", "b");
        backend.calls.clear();

        memory.supersede(ALICE, "a", Fact.of("new")).block();
        store.delete(ALICE, "b").block();

        assertThat(backend.calls).containsExactly("read", "commit", "read", "commit");
    }

    @Test
    void aSourceThatChangesWhileTheModelRunsIsGivenAgain() {
        about("tea", "a", "b");
        consolidator.answer(facts -> memory.supersede(ALICE, "a", Fact.of("new").withSubject("tea"))
                .then(TestConsolidator.joinBySubject(facts)));

        consolidate();

        assertThat(observations()).containsExactly("b + new");
    }

    @Test
    void nothingIsStoredInAScopeThatWasErasedWhileTheModelRan() {
        about("tea", "a", "b");
        consolidator.answer(facts -> memory.erase(ALICE).then(TestConsolidator.joinBySubject(facts)));

        assertRefused(memory.consolidate(ALICE), "erased");
        assertThat(contents(ALICE)).isEmpty();
        assertThat(all(backend.states(ALICE, ""))).isEmpty();
    }

    @Test
    void reconcilingRemovesAnObservationWhoseSourceAnotherLibraryDeleted() {
        about("tea", "a", "b");
        consolidate();
        var delete = new Commit.KeyChange(RecordKey.of(ALICE, "a"), get("a"), true, List.of(), List.of());
        backend.commit(new Commit(List.of(), List.of(delete), List.of(), null)).block();

        assertThat(memory.reconcile(ALICE).block()).isEqualTo(1);
        assertThat(contents(ALICE)).containsExactly("b");
    }
}
