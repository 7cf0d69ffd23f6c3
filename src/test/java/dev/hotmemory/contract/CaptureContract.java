package dev.hotmemory.contract;

import static dev.hotmemory.value.Written.Outcome.CREATED;
import static dev.hotmemory.value.Written.Outcome.REFUSED;
import static dev.hotmemory.value.Written.Outcome.SKIPPED;
import static dev.hotmemory.value.Written.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

/** Turns, and the facts that are drawn from them. */
abstract class CaptureContract extends MemoryFixture {
    CaptureContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void turnsKeepTheirPlacesAcrossCallsReplaysAndRestarts() {
        Written first = capture(turn("a", "Hello")).get(0);
        reopen();
        List<Written> written = capture(
                turn("b", "Again"), turn("a", "Hello"), turn("c", " "), turn("d\0", "Bad id"), turn("e", "Last"));

        assertThat(written).extracting(Written::outcome).containsExactly(CREATED, UNCHANGED, SKIPPED, REFUSED, CREATED);
        assertThat(store.get(first.id()).block())
                .extracting(MemoryRecord::kind, MemoryRecord::content, MemoryRecord::actor, MemoryRecord::observedAt)
                .containsExactly(Kind.EPISODE, "Ana: Hello", "Ana", MARCH);
        assertThat(all(store.list(ALICE).map(turn -> turn.place().orElseThrow())))
                .containsExactlyInAnyOrder(
                        new Place("chat", "a", 1), new Place("chat", "b", 2), new Place("chat", "e", 3));
    }

    @Test
    void conversationsAndIdsCannotRunTogether() {
        List<Written> written = capture(
                Turn.of("a:b", "c", "Ana", "one", MARCH),
                Turn.of("a", "b:c", "Ana", "two", MARCH),
                Turn.of("a\\", "b:c", "Ana", "three", MARCH),
                Turn.of("it's \"é\"/@%", "1", "Ana", "four", MARCH));
        extractor.answer(TestExtractor::noteEachPassage);

        assertThat(written).extracting(Written::outcome).containsOnly(CREATED);
        assertThat(memory.extractPending(ACME).block()).hasSize(4);
    }

    @Test
    void factsCiteTheirTurnsAndAreExtractedOnce() {
        extractor.answer(TestExtractor::noteEachPassage);
        List<Written> turns = capture(turn("1", "I like tea"), turn("2", "and cake"));

        List<Written> facts = memory.extractPending(ALICE).block();
        capture(turn("1", "I like tea"), turn("2", "and cake"));

        assertThat(memory.extractPending(ALICE).block()).isEmpty();
        assertThat(extractor.calls).extracting(Extraction::text).containsExactly("Ana: I like tea\nAna: and cake");
        assertThat(store.get(facts.get(1).id()).block())
                .extracting(MemoryRecord::sources, MemoryRecord::validFrom)
                .containsExactly(List.of(turns.get(1).id().toString()), MARCH);
    }

    @Test
    void whatAFailingOrHungExtractorLeftIsExtractedAfterARestart() {
        extractor.answer(extraction -> Mono.error(new IllegalStateException("secret " + extraction.text())));
        capture(turn("1", "I like tea"));
        assertThatThrownBy(() -> memory.extractPending(ALICE).block())
                .isInstanceOf(UnavailableException.class)
                .hasMessageNotContaining("tea");
        extractor.answer(extraction -> Mono.never());
        CompletableFuture<List<Written>> hung = memory.extractPending(ALICE).toFuture();
        await().until(() -> extractor.calls.size() == 2);

        reopen();
        extractor.answer(TestExtractor::noteEachPassage);

        assertThatThrownBy(hung::join).hasCauseInstanceOf(ClosedException.class);
        assertThat(memory.extractPending(ALICE).block(Duration.ofSeconds(20))).hasSize(1);
    }

    @Test
    void aLaterTurnCorrectsTheFactOfAnEarlierOne() {
        extractor.answer(extraction -> Mono.just(List.of(
                extraction.text().contains("switched")
                        ? Fact.of("They ship by barge")
                                .withReplaces(extraction.known().get(0).id())
                        : Fact.of("They ship by rail"))));
        capture(turn("1", "We ship by rail"), Turn.of("chat", "2", "Ana", "We switched from rail to barge", JUNE));

        String key = memory.extractPending(ALICE).block().get(0).id().key();

        assertThat(recall(RecallQuery.of("How do they ship?", ALICE).withEpisodes(Episodes.NONE))
                        .text())
                .isEqualTo("[2026-06-01] They ship by barge");
        assertThat(history(key))
                .extracting(MemoryRecord::content, MemoryRecord::validUntil)
                .containsExactly(tuple("They ship by rail", JUNE), tuple("They ship by barge", null));
    }

    @Test
    void replayingAConversationDoesNotUndoACorrection() {
        extractor.answer(extraction -> Mono.just(List.of(Fact.of("Desk is on floor 2"))));
        capture(turn("1", "My desk is on floor 2"));
        String key = memory.extractPending(ALICE).block().get(0).id().key();
        memory.supersede(ALICE, key, Fact.of("Desk is on floor 5")).block();

        capture(turn("1", "My desk is on floor 2"), Turn.of("copy", "1", "Ana", "My desk is on floor 2", MARCH));
        memory.extractPending(ALICE).block();

        assertThat(facts(ALICE)).containsExactly("Desk is on floor 5");
    }

    @Test
    void aSlowExtractionHoldsBackNoWriteAndOverwritesNone() {
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().then(TestExtractor.noteEachPassage(extraction)));
        capture(turn("1", "first"));
        CompletableFuture<List<Written>> pending = memory.extractPending(ALICE).toFuture();
        await().until(() -> extractor.calls.size() == 1);

        remember(Fact.of("Bay 4 is shut"));
        capture(turn("2", "second"));
        release.tryEmitEmpty().orThrow();
        pending.join();
        memory.extractPending(ALICE).block();

        assertThat(facts(ALICE)).containsExactlyInAnyOrder("Bay 4 is shut", "Noted Ana: first", "Noted Ana: second");
    }

    @Test
    void aScopeErasedWhileItsCaptureIsHeldOpenStaysEmpty() {
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().then(TestExtractor.noteEachPassage(extraction)));
        Flux<Turn> held = release.asMono().thenMany(Flux.just(turn("2", "late")));
        CompletableFuture<List<Written>> started = memory.capture(ALICE, held.startWith(turn("1", "early")))
                .collectList()
                .toFuture();
        CompletableFuture<List<Written>> silent =
                memory.capture(ALICE, held).collectList().toFuture();
        await().until(() -> !contents(ALICE).isEmpty());
        CompletableFuture<List<Written>> extracting =
                memory.extractPending(ALICE).toFuture();
        await().until(() -> extractor.calls.size() == 1);

        memory.erase(ACME).block();
        release.tryEmitEmpty().orThrow();

        assertThat(started.join()).extracting(Written::outcome).containsExactly(CREATED, REFUSED);
        assertThat(silent.join()).extracting(Written::outcome).containsExactly(REFUSED);
        assertThatThrownBy(extracting::join).hasCauseInstanceOf(RefusedException.class);
        assertThat(all(store.allNamespaces())).isEmpty();
    }

    @Test
    void anUpstreamErrorFollowsTheAnswersOfTheTurnsBeforeIt() {
        var broken = new IllegalStateException();

        StepVerifier.create(memory.capture(
                        ALICE, Flux.just(turn("1", "one"), turn("2", "two")).concatWith(Mono.error(broken))))
                .expectNextCount(2)
                .verifyErrorMatches(broken::equals);
        assertThat(contents(ALICE)).hasSize(2);
    }

    @Test
    void aCancelKeepsTheTurnsThatWereTaken() {
        memory.capture(ALICE, Flux.just(turn("1", "one"), turn("2", "two")).concatWith(Mono.never()))
                .subscribe()
                .dispose();
        reopen();

        assertThat(contents(ALICE)).hasSize(2);
    }
}
