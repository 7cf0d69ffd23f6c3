package dev.hotmemory.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.testing.VirtualTimeFixture;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.nio.file.Path;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** When turns go to the extractor, and what it may do with them. */
class BackgroundExtractionTest extends VirtualTimeFixture {
    private static final Duration IDLE = ExtractionSettings.defaults().idle();

    private List<Integer> windows() {
        return extractor.calls.stream().map(call -> call.passages().size()).toList();
    }

    @Test
    void aWindowGoesWhenItIsFullAcrossCallsAndTheRestWhenTheConversationIsIdle() {
        onVirtualTime(builder -> builder.extraction(settings -> settings.withWindow(3, 1000)));
        capture(turn("1", "a"), turn("2", "b"));
        time.advanceTimeBy(IDLE.minusSeconds(1));
        capture(turn("3", "c"), turn("4", "d"));
        await().until(() -> windows().equals(List.of(3)));

        time.advanceTimeBy(IDLE.minusSeconds(1));
        await().during(Duration.ofMillis(100)).until(() -> windows().equals(List.of(3)));
        advanceUntil(Duration.ofSeconds(1), () -> windows().equals(List.of(3, 1)));
    }

    @Test
    void aWindowIsCutBySize() {
        onVirtualTime(builder -> builder.extraction(settings -> settings.withWindow(20, 100)));
        capture(turn("1", "a".repeat(40)), turn("2", "b".repeat(40)), turn("3", "c".repeat(500)));

        await().until(() -> !windows().isEmpty());
        memory.extractPending(ALICE).block();
        assertThat(windows()).containsExactly(2, 1);
    }

    @Test
    void aFailureIsMeteredAndTriedAgainLater() {
        onVirtualTime(builder -> builder);
        extractor.answer(extraction -> Mono.error(new IllegalStateException()));
        capture(turn("1", "a"));
        advanceUntil(Duration.ofSeconds(5), () -> counted("hotmemory.failures", "task", "extraction") >= 2);

        extractor.answer(TestExtractor::noteEachPassage);
        advanceUntil(Duration.ofSeconds(30), () -> facts(ALICE).equals(List.of("Noted Ana: a")));
    }

    @Test
    void turnsThatAnEarlierRunLeftAreFoundWithoutBeingAsked(@TempDir Path folder) {
        Memory earlier =
                Memory.builder(EmbeddedBackend.at(folder.resolve("m.db"))).build();
        earlier.capture(ALICE, Flux.just(turn("1", "a"))).then(earlier.close()).block();
        Memory later = Memory.builder(EmbeddedBackend.at(folder.resolve("m.db")))
                .extractor(extractor)
                .extraction(settings -> settings.withIdle(Duration.ofMillis(10)))
                .build();

        later.ready().block();

        await().until(() -> windows().equals(List.of(1)));
        later.close().block();
    }

    @Test
    void aTurnThatIsAlwaysRefusedIsLeftOutButNotWhileEverythingIsRefused() {
        onVirtualTime(builder -> builder);
        extractor.answer(extraction -> Mono.error(new RefusedException("bad key")));
        capture(turn("1", "a"), turn("2", "filtered"), turn("3", "c"));
        advanceUntil(Duration.ofMinutes(1), () -> counted("hotmemory.failures", "task", "extraction") >= 5);

        extractor.answer(extraction -> extraction.text().contains("filtered")
                ? Mono.error(new RefusedException("content filter"))
                : TestExtractor.noteEachPassage(extraction));
        advanceUntil(Duration.ofMinutes(1), () -> !facts(ALICE).isEmpty());

        assertThat(facts(ALICE)).containsExactlyInAnyOrder("Noted Ana: a", "Noted Ana: c");
        assertThat(counted("hotmemory.failures", "task", "refused_turn")).isEqualTo(1);
        assertThat(contents(ALICE)).contains("Ana: filtered");
    }

    @Test
    void anEditedTurnIsExtractedAgain() {
        extractor.answer(TestExtractor::noteEachPassage);
        capture(turn("1", "a"), turn("2", "b"));
        memory.extractPending(ALICE).block();
        capture(turn("2", "edited"));
        memory.extractPending(ALICE).block();

        assertThat(extractor.calls.get(1).text()).isEqualTo("Ana: edited");
    }

    @Test
    void aTurnForgottenDuringItsExtractionLeavesNoFact() {
        List<Written> turns = capture(turn("1", "a"), turn("2", "private"));
        Mono<?> forgetOnce = memory.forget(ALICE, List.of(turns.get(1).id())).cache();
        extractor.answer(extraction -> forgetOnce.then(TestExtractor.noteEachPassage(extraction)));

        memory.extractPending(ALICE).block();

        assertThat(facts(ALICE)).containsExactly("Noted Ana: a");
    }

    @Test
    void theExtractorCannotCiteOrReplaceWhatItWasNotShownAndOneBadFactFailsAlone() {
        RecordId his = put(BOB, "k", Fact.of("His own")).id();
        extractor.answer(extraction -> Mono.just(
                List.of(Fact.of(" "), Fact.of("Hers").withReplaces(his).withSources(his.toString(), "ticket 7"))));
        RecordId turn = capture(turn("1", "a")).get(0).id();

        List<Written> facts = memory.extractPending(ALICE).block();

        assertThat(facts)
                .singleElement()
                .satisfies(fact -> assertThat(store.get(fact.id()).block().sources())
                        .containsExactly("ticket 7", turn.toString()));
        assertThat(contents(BOB)).containsExactly("His own");
        assertThat(counted("hotmemory.failures", "task", "extracted_fact")).isEqualTo(1);
    }

    @Test
    void theExtractorGetsTheTurnsTimeInTheChosenZone() {
        reopen(builder -> builder.zone(ZoneOffset.ofHours(9)));
        ZonedDateTime said = ZonedDateTime.parse("2024-03-01T00:30+09:00");
        capture(Turn.of("chat", "1", "Ana", "The boiler was serviced yesterday", said.toInstant()));

        memory.extractPending(ALICE).block();

        assertThat(extractor.calls.get(0).time()).contains(said);
        assertThat(memory.recall(ALICE, "boiler").block().text()).startsWith("[2024-03-01]");
    }
}
