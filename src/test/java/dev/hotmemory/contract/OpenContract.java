package dev.hotmemory.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

/** Opening, closing, and the embedding model that a store is tied to. */
abstract class OpenContract extends MemoryFixture {
    OpenContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void theFirstWriteAndRecallBlockNoEventLoop() {
        Mono<Recall> handler = memory.remember(ALICE, Fact.of("Prefers aisle seats"))
                .publishOn(Schedulers.parallel())
                .then(memory.recall(ALICE, "seats"))
                .subscribeOn(Schedulers.parallel());

        assertThat(backend.calls).isEmpty();
        assertThat(handler.block().text()).isEqualTo("Prefers aisle seats");
    }

    @Test
    void anotherModelOrSizeIsRefusedNamingBoth() {
        put("k", "kept");

        reopen(builder -> builder.embedder(new TestEmbedder("test-words", 12)));
        assertThatThrownBy(() -> memory.ready().block())
                .isInstanceOf(RefusedException.class)
                .hasMessageContainingAll("32", "12");
        reopen(builder -> builder.embedder(new TestEmbedder("other", 32)));
        assertThatThrownBy(() -> putAll(draft("k", "lost")))
                .isInstanceOf(RefusedException.class)
                .hasMessageContainingAll("test-words", "other");
        reopen();

        assertThat(contents(ALICE)).containsExactly("kept");
    }

    @Test
    void withoutModelsTurnsAndFactsAreRecalledByTheirWords() {
        reopenBare(builder -> builder);
        remember(Fact.of("Prefers aisle seats").withCues("Where does she sit?"));
        capture(turn("1", "Book two seats"));

        assertThat(memory.recall(ALICE, "seats").block().text())
                .isEqualTo("Prefers aisle seats\n[2026-03-01] Ana: Book two seats");
        assertRefused(memory.recall(RecallQuery.of("seats", ALICE).withRanking(Ranking.VECTOR)), "embedder");
    }

    @Test
    void closingStoresWhatWasAcceptedAndRefusesTheRest() {
        reopen(builder -> builder.batching(batching -> batching.withInterval(Duration.ofHours(1))));
        CompletableFuture<Written> accepted = store.put(draft("k", "accepted")).toFuture();
        CompletableFuture<Void> closed = memory.close().toFuture();

        StepVerifier.create(store.put(draft("late", "late"))).verifyError(ClosedException.class);
        StepVerifier.create(memory.recall(ALICE, "x")).verifyError(ClosedException.class);
        closed.join();
        assertThat(accepted.join().id().revision()).isEqualTo(1);
        reopen();
        assertThat(contents(ALICE)).containsExactly("accepted");
    }
}
