package dev.hotmemory.contract;

import static dev.hotmemory.value.Written.Outcome.CREATED;
import static dev.hotmemory.value.Written.Outcome.OUTDATED;
import static dev.hotmemory.value.Written.Outcome.REVISED;
import static dev.hotmemory.value.Written.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Remembering, correcting and forgetting. */
abstract class RememberContract extends MemoryFixture {
    private static final Fact RAIL =
            Fact.of("We ship by rail").withSubject("shipping").withValidFrom(MARCH);
    private static final Fact BARGE =
            Fact.of("We ship by barge").withSubject("shipping").withValidFrom(JUNE);

    RememberContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void concurrentRemembersOfOneFactMakeOneRevision() {
        Fact fact = Fact.of("The disk fills at night.").withSubject("disk");
        List<Written> written = all(Flux.range(0, 40).flatMap(i -> memory.remember(ALICE, fact)));

        assertThat(written).extracting(Written::id).containsOnly(RecordId.of(ALICE, "disk-1da43d34dee4472e", 1));
        assertThat(written).filteredOn(one -> one.outcome() == CREATED).hasSize(1);
    }

    @Test
    void manyFactsAreRememberedAllOrNone() {
        String episode = memory.remember(ALICE, Fact.of("taken")).block().id().key();
        assertRefused(
                memory.remember(ALICE, List.of(Fact.of("fine"), Fact.of("taken").withKind(Kind.EPISODE))), "episode");
        assertRefused(
                memory.remember(
                        ALICE,
                        List.of(
                                Fact.of("fine"),
                                Fact.of("inverted").withValidFrom(JUNE).withValidUntil(MARCH))),
                "before it starts");

        assertThat(all(store.list(ALICE).map(MemoryRecord::key))).containsExactly(episode);
        assertThat(memory.remember(ALICE, List.of()).block()).isEmpty();
    }

    @Test
    void aCorrectionStandsAgainstEveryEarlierWordingAndIsNotCopied() {
        String key = remember(RAIL).id().key();
        memory.supersede(ALICE, key, BARGE).block();
        assertThat(remember(BARGE.withContent("we ship  by BARGE")))
                .isEqualTo(Written.of(UNCHANGED, RecordId.of(ALICE, key, 2)));
        Written truck = memory.supersede(
                        ALICE, key, BARGE.withContent("We ship by truck").withValidFrom(JULY))
                .block();

        for (Fact old : List.of(RAIL, BARGE, RAIL.without(Fact.Field.VALID_FROM))) {
            assertThat(remember(old)).isEqualTo(Written.of(OUTDATED, truck.id()));
        }
        assertThat(contents(ALICE)).containsExactly("We ship by truck");
        assertThat(remember(RAIL.withValidFrom(NOW)).outcome()).isEqualTo(REVISED);
        assertThat(history(key)).extracting(MemoryRecord::validUntil).containsExactly(JUNE, JULY, NOW, null);
    }

    @Test
    void supersedingNeedsARecordStartsNowAndIsSafeToRepeat() {
        assertRefused(memory.supersede(ALICE, "k", BARGE), "no record");
        put(ALICE, "k", RAIL);
        Fact undated = Fact.of("We ship by air").withObservedAt(APRIL);

        assertThat(memory.supersede(ALICE, "k", undated)
                        .repeat(1)
                        .map(Written::outcome)
                        .collectList()
                        .block())
                .containsExactly(REVISED, UNCHANGED);
        assertThat(history("k"))
                .extracting(MemoryRecord::validFrom, MemoryRecord::validUntil)
                .containsExactly(tuple(MARCH, NOW), tuple(NOW, null));
    }

    @Test
    void aFactThatNamesANewerRecordIsKeptAsHistory() {
        RecordId barge = remember(BARGE).id();
        remember(RAIL.withReplaces(barge));

        assertThat(recall(RecallQuery.of("ship", ALICE).withAsOf(APRIL)).text())
                .isEqualTo("[2026-03-01 to 2026-06-01] shipping: We ship by rail");
        assertThat(recall(RecallQuery.of("ship", ALICE).withAsOf(JULY)).text())
                .isEqualTo("[2026-06-01] shipping: We ship by barge");
        assertRefused(memory.remember(BOB, RAIL.withReplaces(barge)), "own scope");
    }

    @Test
    void subjectsThatShareAKeyKeepTheirOwnFacts() {
        List<Fact> facts = Stream.of("東京", "大阪", "京都")
                .map(city -> Fact.of("Open late").withSubject(city))
                .toList();
        List<RecordId> ids = facts.stream().map(fact -> remember(fact).id()).toList();

        assertThat(ids).doesNotHaveDuplicates();
        assertThat(memory.remember(ALICE, facts).block())
                .isEqualTo(ids.stream().map(id -> Written.of(UNCHANGED, id)).toList());
    }

    @Test
    void anInvalidatedFactEndsUntilItIsAssertedAgain() {
        Fact gym = Fact.of("Goes to the gym");
        String key = remember(gym).id().key();
        remember(gym.withSources("second mention"));
        memory.invalidate(ALICE, key, JUNE).block();
        RecallQuery query = RecallQuery.of("gym", ALICE);

        assertThat(recall(query).text()).isEqualTo("[until 2026-06-01] Goes to the gym");
        assertThat(recall(query.withAsOf(APRIL)).records()).hasSize(1);
        assertThat(recall(query.withAsOf(JULY)).records()).isEmpty();
        assertThat(remember(gym).outcome()).isEqualTo(UNCHANGED);
        assertThat(memory.invalidate(ALICE, key).block().outcome()).isEqualTo(UNCHANGED);
        remember(gym.withObservedAt(JULY));
        assertThat(recall(query).text()).isEqualTo("[2026-07-01] Goes to the gym");
    }

    @Test
    void candidatesAreTheNearestKnowledgeWithoutEpisodes() {
        putAll(
                draft("near", "We ship by rail today"),
                draft("far", "Lunch is at noon"),
                Draft.of(ALICE, "talk", RAIL.withKind(Kind.EPISODE)));

        assertThat(all(memory.candidates(ALICE, RAIL)))
                .extracting(hit -> hit.record().key())
                .containsExactly("near", "far");
    }

    @Test
    void forgettingTakesWholeKeysAndOnlyWithinTheScope() {
        List<Written> written =
                putAll(draft("k", "one"), draft("k", "two"), draft("stays", "x"), Draft.of(BOB, "k", Fact.of("his")));
        RecordId first = written.get(0).id();
        RecordId his = written.get(3).id();

        assertRefused(memory.forget(ALICE, List.of(first, his)), "outside");
        assertThat(memory.forget(ACME, List.of(his, first, RecordId.of(ALICE, "unknown", 1)))
                        .block())
                .containsExactly(first, written.get(1).id(), his);
        assertThat(contents(ACME)).containsExactly("x");
    }

    @Test
    void aHorizonTakesLapsedKeysTooAndIsExclusive() {
        Instant horizon = NOW.plusSeconds(10);
        putAll(
                Draft.of(ALICE, "lapsed", RAIL.withForgetAfter(MARCH)),
                Draft.of(ALICE, "soon", RAIL.withForgetAfter(NOW.plusSeconds(9))),
                Draft.of(ALICE, "edge", RAIL.withForgetAfter(horizon)),
                Draft.of(BOB, "his", RAIL.withForgetAfter(MARCH)));

        assertThat(memory.forget(ALICE, horizon).block())
                .extracting(RecordId::key)
                .containsExactly("lapsed", "soon");
    }

    @Test
    void erasingTakesEverythingBelowAndLeavesNeighboursAndLaterWrites() {
        Scope below = ALICE.child("phone");
        putAll(
                draft("k", "one"),
                draft("k", "two"),
                Draft.of(below, "k", RAIL.withCues("How?")),
                Draft.of(BOB, "k", Fact.of("his")));
        capture(turn("1", "hello"));

        long erased = Mono.zip(memory.erase(ALICE), store.put(draft("k", "after")))
                .block()
                .getT1();

        assertThat(erased).isEqualTo(4);
        assertThat(contents(ACME)).containsExactlyInAnyOrder("after", "his");
        assertThat(recall(RecallQuery.of("hello rail", ALICE)).text()).isEqualTo("after");
        assertThat(memory.extractPending(ALICE).block()).isEmpty();
        assertThat(extractor.calls).isEmpty();
    }
}
