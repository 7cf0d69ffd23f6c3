package dev.hotmemory.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.lifecycle.Archive;
import dev.hotmemory.lifecycle.Counts;
import dev.hotmemory.lifecycle.Imported;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Arms;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Signal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Sinks;

/** Erasing, clearing, counting, configuring, exporting and importing scopes. */
abstract class LifecycleContract extends DocumentFixture {
    private static final Arms NO_TEXT = Arms.ALL.withText(false);

    LifecycleContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void anErasedScopeKeepsNothingAndALoadUnderWayCannotWriteThere() {
        load("oak");
        memory.scopes().setArms(ALICE, NO_TEXT).block();
        put(BOB, "k", Fact.of("kept"));
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().then(bullets(extraction)));
        List<CompletableFuture<?>> held = List.of(
                memory.load(ALICE, named("late", "tin")).toFuture(),
                memory.capture(ALICE, "- fog").toFuture());
        await().until(() -> extractor.calls.size() == 3);

        assertThat(memory.erase(ALICE).block()).isEqualTo(2);
        release.tryEmitEmpty().orThrow();

        held.forEach(work -> assertThatThrownBy(work::join)
                .hasCauseInstanceOf(RefusedException.class)
                .hasMessageContaining("erased"));
        assertThat(all(memory.archive().export(ALICE))).hasSize(2);
        assertThat(contents(ACME)).containsExactly("kept");
    }

    @Test
    void clearingKeepsTheSettingsAndDroppingDoesNot() {
        memory.scopes().setArms(ALICE, NO_TEXT).block();
        load("oak");

        assertThat(memory.scopes().clear(ACME).block()).isEqualTo(2);
        assertThat(memory.scopes().arms(ALICE).block()).isEqualTo(NO_TEXT);
        assertThat(load("oak").count(Loaded.Outcome.NEW)).isOne();
        assertThat(memory.recall(ALICE, "oak").block().records()).hasSize(2);

        assertThat(memory.scopes().drop(ALICE).block()).isEqualTo(2);
        assertThat(memory.scopes().arms(ALICE).block()).isEqualTo(Arms.ALL);
    }

    @Test
    void aRecallLearnsOfATurnedOffArmInItsOwnRequest() {
        remember(Fact.of("oak"));
        memory.scopes().setArms(ACME, NO_TEXT).block();
        reopen();
        RecallQuery query = RecallQuery.of("oak", ALICE).withExplanation();

        assertThat(recall(query).explanations().get(0).signals()).doesNotContainKey(Signal.WORDS);
        forgetCalls();
        assertThat(memory.recall(ALICE, "oak").block().text()).isEqualTo("oak");
        assertThat(backend.count("search") + backend.count("answer")).isOne();

        memory.scopes().setArms(ALICE, Arms.ALL).block();
        assertThat(recall(query).explanations().get(0).signals()).containsKey(Signal.WORDS);
    }

    @Test
    void aPredicateDeletesWhatMeetsAllOfIt() {
        putAll(
                Draft.of(ALICE, "a", Fact.of("a").withTags("old").withPayload(Map.of("run", 1))),
                Draft.of(ALICE, "b", Fact.of("b").withTags("old").withPayload(Map.of("run", 2))),
                Draft.of(BOB, "c", Fact.of("c").withPayload(Map.of("run", 1))),
                Draft.of(BOB, "d", Fact.of("d").withKind(Kind.EPISODE)));

        assertRefused(memory.scopes().deleteWhere(ACME, Filter.any().withTags(), Map.of()), "needs a condition");
        assertThat(memory.scopes()
                        .deleteWhere(ACME, Filter.any().withTags("old"), Map.of("run", 1L))
                        .block())
                .isOne();
        assertThat(memory.scopes()
                        .deleteWhere(ACME, Filter.any().withKinds(Kind.EPISODE))
                        .block())
                .isOne();
        assertThat(contents(ACME)).containsExactlyInAnyOrder("b", "c");
    }

    @Test
    void aHundredScopesAreCountedInOneCall() {
        List<Scope> users =
                IntStream.range(0, 100).mapToObj(i -> ACME.child("user" + i)).toList();
        putAll(
                Draft.of(users.get(7), "a", Fact.of("a")),
                Draft.of(users.get(7).child("work"), "b", Fact.of("b")),
                Draft.of(users.get(70), "c", Fact.of("c").withKind(Kind.EPISODE)));
        forgetCalls();

        Map<Scope, Counts> counts = memory.scopes().counts(users).block();

        assertThat(backend.calls).containsExactly("count");
        assertThat(counts.keySet()).containsExactlyElementsOf(users);
        assertThat(counts.get(users.get(7))).isEqualTo(new Counts(Map.of(Kind.FACT, 2L), Optional.of(NOW)));
        assertThat(counts.get(users.get(70)).of(Kind.EPISODE)).isOne();
        assertThat(counts.get(users.get(1)).total()).isZero();
    }

    @Test
    void aCascadingForgetTakesWhatRestsOnlyOnTheEpisode() {
        RecordId call = memory.capture(ALICE, "call", Fact.of("- oak\n- tin\n- rail\n"))
                .block()
                .episodes()
                .get(0);
        memory.capture(ALICE, "mail", Fact.of("- tin\n")).block();
        String rail = remember(Fact.of("rail")).id().key();
        memory.supersede(ALICE, rail, Fact.of("barge")).block();

        assertThat(memory.forgetWithFacts(ALICE, List.of(call)).block())
                .hasSize(2)
                .contains(call);

        assertThat(cited()).containsExactly("barge:", "tin: mail");
        assertThat(history(rail)).extracting(MemoryRecord::content).containsExactly("barge", "barge");
        assertThat(recall(RecallQuery.of("rail oak", ALICE).withAsOf(MARCH)).text())
                .doesNotContain("rail", "oak");
    }

    @Test
    void anExportComesBackWholeWithNoModelCall() {
        load("oak", "tin");
        capture(turn("1", "hello"));
        RecordId desk = remember(Fact.of("Desk on floor 2").withCues("Where?").withPayload(Map.of("n", 1.5)))
                .id();
        memory.supersede(ALICE, desk.key(), Fact.of("Desk on floor 3")).block();
        List<String> lines = all(memory.archive().exportAll(Archive.Vectors.INCLUDE));
        memory.erase(ACME).block();
        forgetCalls();

        assertThat(memory.archive().importInto(ALICE, Flux.fromIterable(lines)).block())
                .isEqualTo(new Imported(6, 0));
        assertThat(load("oak", "tin").count(Loaded.Outcome.UNCHANGED)).isEqualTo(2);

        assertThat(List.of(extractor.calls, embedder.calls)).allMatch(List::isEmpty);
        assertThat(all(memory.archive().export(ALICE, Archive.Vectors.INCLUDE)))
                .containsExactlyInAnyOrderElementsOf(lines);
        assertThat(memory.recall(ALICE, "desk floor").block().records().get(0).content())
                .isEqualTo("Desk on floor 3");

        forgetCalls();
        assertThat(memory.archive().importAll(Flux.fromIterable(lines)).block()).isEqualTo(new Imported(0, 6));
        assertThat(backend.count("commit")).isZero();
    }
}
