package dev.hotmemory.knowledge;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** One instance plans a write, and the other gets in before it commits. */
class TwoInstancesTest extends ObservationFixture {
    private Memory other;

    @BeforeEach
    void openOther() {
        other = Memory.builder(backend)
                .clock(clock)
                .embedder(embedder)
                .consolidator(facts -> Mono.just(List.of(Fact.of("the other's"))))
                .build();
        about("tea", "a", "b");
    }

    @AfterEach
    void closeOther() {
        other.close().block();
    }

    @Test
    void aConsolidationLosesToAForget() {
        consolidator.answer(facts -> {
            beforeTheNextCommit(consolidator.calls.size() == 1 ? other.store().delete(ALICE, "a") : Mono.empty());
            return TestConsolidator.joinBySubject(facts);
        });

        assertThat(consolidate()).isEmpty();
        assertThat(contents(ALICE)).containsExactly("b");
    }

    @Test
    void aForgetTakesTheStoresFirstObservationThoughItDidNotSeeIt() {
        forgetWhileTheOtherConsolidates();
    }

    @Test
    void aForgetTakesALaterObservationThoughItDidNotSeeIt() {
        put(BOB, "x", Fact.of("x"));
        other.consolidate(BOB).block();
        forgetWhileTheOtherConsolidates();
    }

    @Test
    void onlyOneOfTwoConsolidationsIsStored() {
        consolidator.answer(facts -> {
            beforeTheNextCommit(other.consolidate(ALICE));
            return TestConsolidator.joinBySubject(facts);
        });

        assertThat(consolidate()).isEmpty();
        assertThat(observations()).containsExactly("the other's");
    }

    private void forgetWhileTheOtherConsolidates() {
        List<Written> stored = new CopyOnWriteArrayList<>();
        beforeTheNextCommit(other.consolidate(ALICE).doOnNext(stored::addAll));

        store.delete(ALICE, "a").block();

        assertThat(stored).hasSize(1);
        assertThat(contents(ALICE)).containsExactly("b");
    }

    private void beforeTheNextCommit(Mono<?> rival) {
        var done = new AtomicBoolean();
        backend.before(method -> method.equals("commit") && !done.getAndSet(true) ? rival : Mono.empty());
    }
}
