package dev.hotmemory.contract;

import static java.util.Objects.requireNonNullElse;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

/** Seeded bursts of concurrent puts and deletes, checked against a map of lists. */
abstract class ModelContract extends MemoryFixture {
    private record Place(Scope scope, String key) {}

    private record Revision(String content, Set<String> sources, Instant forgetAfter) {}

    private final Map<Place, List<Revision>> oracle = new HashMap<>();

    ModelContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void randomBurstsAgreeWithAnOracle() {
        var random = new Random(20_270_102);
        List<Place> places = Stream.of(ALICE, BOB, ACME)
                .flatMap(scope -> Stream.of("a", "b/c", "d@").map(key -> new Place(scope, key)))
                .toList();
        for (int round = 0; round < 12; round++) {
            List<Mono<?>> burst = new ArrayList<>();
            for (int i = random.nextInt(1, 40); i > 0; i--) {
                burst.add(operation(places.get(random.nextInt(places.size())), random));
            }
            Mono.when(burst).block();
            clock.advance(Duration.ofSeconds(1));
            if (round % 4 == 3) {
                store.sweep().blockLast();
                oracle.values().removeIf(revisions -> isLapsed(last(revisions)));
            }
            if (round == 6) {
                reopen();
            }
            List<String> listed = oracle.values().stream()
                    .map(ModelContract::last)
                    .filter(head -> !isLapsed(head))
                    .map(Revision::content)
                    .toList();
            assertThat(contents(ACME)).containsExactlyInAnyOrderElementsOf(listed);
            assertThat(all(store.search(SearchQuery.of("text", ACME))
                            .map(hit -> hit.record().content())))
                    .containsExactlyInAnyOrderElementsOf(listed);
        }
        for (Place place : places) {
            assertThat(all(store.history(place.scope(), place.key())
                            .map(record -> new Revision(
                                    record.content(), Set.copyOf(record.sources()), record.forgetAfter()))))
                    .isEqualTo(oracle.getOrDefault(place, List.of()));
        }
    }

    /** Applies an operation to the oracle, and returns the same one on the store, which checks its own answer. */
    private Mono<?> operation(Place place, Random random) {
        if (random.nextInt(8) == 0) {
            int revisions = requireNonNullElse(oracle.remove(place), List.of()).size();
            return store.delete(place.scope(), place.key())
                    .doOnNext(ids -> assertThat(ids).hasSize(revisions));
        }
        Fact fact = Fact.of("text " + random.nextInt(3))
                .withSources("s" + random.nextInt(3))
                .withCues("cue");
        Instant forgetAfter = random.nextInt(6) == 0 ? clock.instant().plusSeconds(random.nextInt(3)) : null;
        List<Revision> revisions = oracle.computeIfAbsent(place, first -> new ArrayList<>());
        Revision head = revisions.isEmpty() ? null : last(revisions);
        Revision next = new Revision(fact.content(), Set.copyOf(fact.sources()), forgetAfter);
        if (head != null && !isLapsed(head) && head.content().equals(next.content())) {
            Set<String> sources = Stream.concat(head.sources().stream(), fact.sources().stream())
                    .collect(Collectors.toSet());
            next = new Revision(head.content(), sources, forgetAfter == null ? head.forgetAfter() : forgetAfter);
        }
        if (!next.equals(head) || isLapsed(head)) {
            revisions.add(next);
        }
        long revision = revisions.size();
        return store.put(Draft.of(
                        place.scope(), place.key(), forgetAfter == null ? fact : fact.withForgetAfter(forgetAfter)))
                .doOnNext(written -> assertThat(written.id().revision()).isEqualTo(revision));
    }

    private boolean isLapsed(Revision revision) {
        return revision.forgetAfter() != null && !revision.forgetAfter().isAfter(clock.instant());
    }

    private static Revision last(List<Revision> revisions) {
        return revisions.get(revisions.size() - 1);
    }
}
