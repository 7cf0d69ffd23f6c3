package dev.hotmemory.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.recall.Profile;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.TimeField;
import dev.hotmemory.value.TimeRange;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** Lists, filters, namespaces and profiles. */
abstract class ReadContract extends MemoryFixture {
    ReadContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void aScopeCoversWholeLabelsOnly() {
        List<Scope> scopes = List.of(
                Scope.of("team"),
                Scope.of("team", "ops"),
                Scope.of("team-b"),
                Scope.of("team/ops"),
                Scope.of("team0"),
                Scope.of("teamx"),
                Scope.of("Team"),
                Scope.of("te_m"),
                Scope.of("te%"),
                Scope.of("o'neil\\"),
                Scope.of("😀"),
                Scope.of("～"));
        putAll(scopes.stream()
                .map(scope -> Draft.of(scope, "k", Fact.of("in " + scope.labels())))
                .toArray(Draft[]::new));

        assertThat(contents(Scope.of("team"))).containsExactlyInAnyOrder("in [team]", "in [team, ops]");
        for (Scope scope : scopes.subList(1, scopes.size())) {
            assertThat(contents(scope)).containsExactly("in " + scope.labels());
        }
        assertThat(all(store.list(scopes.subList(0, 2), Filter.any(), 10))).hasSize(2);
        assertThat(all(store.allNamespaces()))
                .isEqualTo(scopes.stream().sorted().toList());
        assertThat(all(store.namespaces(Scope.of("team")))).isEqualTo(scopes.subList(0, 2));
        assertRefused(store.list(List.of(), Filter.any(), 10), "at least one scope");
    }

    @Test
    void aListIsNewestFirstThenByIdAcrossPages() {
        for (int round = 0; round < 2; round++) {
            String prefix = round == 0 ? "old" : "new";
            store.putAll(Flux.range(0, 1300)
                            .map(i -> Draft.of(
                                    i % 2 == 0 ? ALICE : BOB,
                                    prefix + (i % 3 == 0 ? "😀" : "～") + i / 2 + (i % 5 == 0 ? "-" : ""),
                                    Fact.of("text " + i).withKind(i % 7 == 0 ? Kind.EPISODE : Kind.FACT))))
                    .blockLast();
            clock.advance(Duration.ofSeconds(1));
        }

        List<MemoryRecord> listed = all(store.list(ACME));
        assertThat(listed)
                .hasSize(2600)
                .isSortedAccordingTo(MemoryRecord.NEWEST_FIRST)
                .extracting(MemoryRecord::id)
                .doesNotHaveDuplicates();
        assertThat(all(store.list(List.of(ACME), Filter.any(), 7))).isEqualTo(listed.subList(0, 7));
        assertThat(all(store.list(List.of(ACME), Filter.any(), 0))).isEmpty();
    }

    @Test
    void filtersApplyToListsAndSearchesAlike() {
        putAll(
                Draft.of(ALICE, "plain", Fact.of("note plain")),
                Draft.of(
                        ALICE,
                        "full",
                        Fact.of("note full")
                                .withSubject("it's")
                                .withActor("ops")
                                .withTags("a", "b'")
                                .withValidFrom(MARCH)
                                .withValidUntil(JUNE)),
                Draft.of(
                        ALICE,
                        "episode",
                        Fact.of("note episode")
                                .withKind(Kind.EPISODE)
                                .withTags("a")
                                .withValidFrom(JUNE)));
        Filter any = Filter.any();
        Map<Filter, List<String>> expected = Map.of(
                any.withKinds(Kind.EPISODE, Kind.PROFILE), List.of("episode"),
                any.withSubject(""), List.of("plain", "episode"),
                any.withSubject("it's").withActor("ops"), List.of("full"),
                any.withTags("a"), List.of("full", "episode"),
                any.withTags("b'", "a"), List.of("full"),
                any.withRange(TimeField.VALID_FROM, TimeRange.between(MARCH, JUNE)), List.of("full"),
                any.withRange(TimeField.VALID_FROM, TimeRange.between(MARCH, MARCH)), List.of(),
                any.withRange(TimeField.VALID_UNTIL, new TimeRange(null, null)), List.of("full"),
                any.withRange(TimeField.CREATED_AT, TimeRange.since(NOW)), List.of("plain", "full", "episode"),
                any.withRange(TimeField.EXPIRED_AT, TimeRange.before(NOW.plusSeconds(1))), List.of());

        expected.forEach((filter, keys) -> {
            assertThat(all(store.list(ALICE, filter).map(MemoryRecord::key))).containsExactlyInAnyOrderElementsOf(keys);
            assertThat(all(store.search(SearchQuery.of("note", ALICE).withFilter(filter))
                            .map(hit -> hit.record().key())))
                    .containsExactlyInAnyOrderElementsOf(keys);
        });
    }

    @Test
    void aProfileGroupsOneSubjectAndCountsEveryScopeExactly() {
        putAll(
                Draft.of(ALICE, "a", Fact.of("Greet first").withSubject("ana").withKind(Kind.PROCEDURE)),
                Draft.of(ALICE, "b", Fact.of("Likes tea").withSubject("ana").withValidFrom(MARCH)),
                Draft.of(ALICE, "c", Fact.of("Other").withSubject("bo")),
                Draft.of(ALICE, "d", Fact.of("Lapsed").withSubject("ana").withForgetAfter(MARCH)),
                Draft.of(BOB, "e", Fact.of("Talk").withSubject("ana").withKind(Kind.EPISODE)));

        Profile profile = memory.profile(ACME, "ana").block();

        assertThat(profile.text()).isEqualTo("[2026-03-01] ana: Likes tea\nana: Greet first");
        assertThat(profile.counts()).containsExactly(Map.entry(ALICE, 3L), Map.entry(BOB, 0L));
        assertThat(profile.complete()).isTrue();
        assertThat(memory.profile(List.of(ACME), "ana", 20).block())
                .extracting(Profile::text, Profile::complete)
                .containsExactly("ana: Greet first", false);
        assertThat(embedder.queries).isEmpty();
    }
}
