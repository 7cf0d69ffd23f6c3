package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class PagesTest extends MemoryFixture {
    private static final PageWriter COPY = (page, recalled) -> Mono.just(recalled.text());

    private Pages pages;

    @BeforeEach
    void createAPage() {
        pages = memory.pages();
        pages.create(ALICE, "Travel", "by train").block();
    }

    @Test
    void anUpdateIsExactAndAnEqualOneWritesNothing() {
        assertThat(pages.update(ALICE, "Travel", "by train").block().id().revision())
                .isEqualTo(1);
        for (String markdown : List.of("By train", "    By\n\ntrain ", "")) {
            pages.update(ALICE, "Travel", markdown).block();
            assertThat(pages.get(ALICE, "Travel").block().content()).isEqualTo(markdown);
        }
    }

    @Test
    void everyWriteEmbedsTheNameAndTheContent() {
        pages.update(ALICE, "Travel", "by boat").block();
        pages.rename(ALICE, "Travel", "Trips").block();
        pages.refreshFrom(ALICE, "Trips", "trips").block();
        all(pages.refresh(ALICE, (page, recalled) -> Mono.just("by air")));

        assertThat(embedder.texts())
                .containsExactly("Travel by train", "Travel by boat", "Trips by boat", "Trips by air");
        assertThat(all(pages.list(ALICE))).extracting(Page::name, Page::query).containsExactly(tuple("Trips", "trips"));
    }

    @Test
    void aTakenOrUnknownNameIsRefusedAndChangesNothing() {
        pages.create(ALICE, "Food", "soup").block();

        assertRefused(pages.create(ALICE, "Travel", "other"), "already has a page");
        assertRefused(pages.rename(ALICE, "Food", "Travel"), "already has a page");
        assertRefused(pages.update(ALICE, "travel", "other"), "no page");
        assertRefused(pages.refreshFrom(BOB, "Travel", "query"), "no page");
        assertRefused(pages.create(ALICE, " ", "text"), "blank name");
        assertRefused(pages.get(ALICE, "n".repeat(600)), "512 bytes");
        assertThat(all(pages.list(ACME))).extracting(Page::content).containsExactlyInAnyOrder("by train", "soup");
    }

    @Test
    void aDeletedPageIsNotFound() {
        assertThat(pages.delete(ALICE, "Travel").block()).isTrue();

        assertThat(pages.delete(ALICE, "Travel").block()).isFalse();
        assertThat(pages.get(ALICE, "Travel").block()).isNull();
        assertThat(all(pages.search(ALICE, "train", 5))).isEmpty();
    }

    @Test
    void searchFindsPagesAloneAndNothingForABlankQuery() {
        put("fact", "Travel by train");

        assertThat(all(pages.search(ACME, "train", 5))).extracting(Page::name).containsExactly("Travel");
        assertThat(all(pages.search(ACME, " ", 5))).isEmpty();
    }

    @Test
    void pagesNeitherAppearInARecallNorCrowdOutItsFacts() {
        Flux.range(0, 30)
                .flatMap(i -> pages.create(ALICE, "train " + i, "train"))
                .blockLast();
        putAll(
                draft("a", "The train to the coast is slow"),
                draft("b", "The train to the hills is late on most days"),
                draft("c", "Soup"));

        Recall recall =
                recall(RecallQuery.of("train", ALICE).withRanking(Ranking.TEXT).withLimit(2));

        assertThat(recall.records()).extracting(MemoryRecord::key).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void aRefreshWritesOnlyThePagesThatAskedForIt() {
        put("seat", "Prefers aisle seats");
        put(BOB, "seat", Fact.of("Prefers window seats"));
        pages.create(ALICE, "Seats", "")
                .then(pages.refreshFrom(ALICE, "Seats", "seats"))
                .block();

        assertThat(all(pages.refresh(ACME, COPY)))
                .extracting(Page::name, Page::content)
                .containsExactly(tuple("Seats", "Prefers aisle seats"));
        assertThat(pages.get(ALICE, "Travel").block().content()).isEqualTo("by train");

        pages.update(ALICE, "Seats", "mine").block();
        assertThat(all(pages.refresh(ACME, COPY))).isEmpty();
    }

    @Test
    void anEditOrADeleteDuringARefreshWins() {
        pages.refreshFrom(ALICE, "Travel", "travel").block();
        assertThat(all(pages.refresh(
                        ALICE,
                        (page, recalled) ->
                                pages.update(ALICE, "Travel", "mine").thenReturn("generated"))))
                .isEmpty();
        assertThat(pages.get(ALICE, "Travel").block().content()).isEqualTo("mine");

        pages.refreshFrom(ALICE, "Travel", "travel").block();
        all(pages.refresh(
                ALICE, (page, recalled) -> pages.delete(ALICE, "Travel").thenReturn("generated")));
        assertThat(all(pages.list(ALICE))).isEmpty();
    }

    @Test
    void aWriterThatFailsOnOnePageStillWritesTheOthers() {
        pages.create(ALICE, "Food", "")
                .then(pages.refreshFrom(ALICE, "Food", "food"))
                .then(pages.refreshFrom(ALICE, "Travel", "travel"))
                .block();
        var calls = new AtomicInteger();

        StepVerifier.create(pages.refresh(
                        ALICE,
                        (page, recalled) -> calls.incrementAndGet() == 1
                                ? Mono.error(new IllegalStateException())
                                : Mono.just("new")))
                .expectNextMatches(page -> page.content().equals("new"))
                .verifyError(UnavailableException.class);
    }
}
