package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static dev.hotmemory.backend.embedded.Fixtures.adding;
import static dev.hotmemory.backend.embedded.Fixtures.commitOf;
import static dev.hotmemory.backend.embedded.Fixtures.list;
import static dev.hotmemory.backend.embedded.Fixtures.search;
import static dev.hotmemory.backend.embedded.Fixtures.searchOf;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Search;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Timeout(60)
class CacheTest {
    private static final long BUDGET = 3 << 20;

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final EmbeddedBackend backend =
            EmbeddedBackend.builder().cacheBytes(BUDGET).build();

    @BeforeEach
    void open() {
        backend.open(new Opening(null, meters)).block();
    }

    @AfterEach
    void close() {
        backend.close().block();
    }

    @Test
    void aScopeIsIndexedOnItsFirstSearchAndKeptCurrentFromThen() {
        backend.commit(adding(SCOPE, 0, 100, "tea")).block();
        assertThat(bytes()).isZero();

        assertThat(search(backend, SCOPE).size()).isEqualTo(100);
        backend.commit(adding(SCOPE.child("new"), 0, 50, "tea")).block();
        assertThat(search(backend, SCOPE).size()).isEqualTo(150);
        assertThat(loads()).isEqualTo(1);
    }

    @Test
    void aParentOfThousandsIsOneIndex() {
        Flux.range(0, 2000)
                .flatMap(i -> backend.commit(adding(SCOPE.child("c" + i), 0, 1, "tea")))
                .blockLast();

        assertThat(search(backend, SCOPE).size()).isEqualTo(2000);
        assertThat(loads()).isEqualTo(1);
    }

    @Test
    void theScopeSearchedLongestAgoMakesRoom() {
        backend.commit(adding(SCOPE, 0, 1000, "tea")).block();
        for (int i = 0; i < 10; i++) {
            Scope other = Scope.of("other" + i);
            backend.commit(adding(other, 0, 1000, "tea")).block();
            search(backend, other);
            search(backend, SCOPE);
            assertThat(bytes()).isBetween(1L, BUDGET);
        }
        assertThat(loads()).isEqualTo(11);

        assertThat(search(backend, Scope.of("other0")).size()).isEqualTo(1000);
        assertThat(loads()).isEqualTo(12);
    }

    @Test
    void revisionsDoNotMakeAnIndexGrowForEver() {
        backend.commit(adding(SCOPE, 0, 500, "tea")).block();
        search(backend, SCOPE);
        for (int i = 0; i < 20; i++) {
            backend.commit(commitOf(list(backend, SCOPE).stream().map(head -> Fixtures.revise(head, "tea"))))
                    .block();
        }

        assertThat(search(backend, SCOPE).documentFrequencies()).containsExactly(500);
        assertThat(bytes()).isBetween(1L, BUDGET / 3);
        assertThat(loads()).isEqualTo(1);
    }

    @Test
    void aScopeThatOutgrowsTheCacheIsStreamedUntilItShrinks() {
        search(backend, SCOPE);
        backend.commit(adding(SCOPE.child("large"), 0, 9000, "tea"))
                .then(backend.commit(adding(SCOPE, 0, 10, "tea")))
                .block();

        assertThat(search(backend, SCOPE).documentFrequencies()).containsExactly(9010);
        assertThat(bytes()).isZero();
        assertThat(readings()).isEqualTo(1);

        backend.commit(Fixtures.erase(SCOPE.child("large"))).block();
        search(backend, SCOPE);
        assertThat(search(backend, SCOPE).size()).isEqualTo(10);
        assertThat(bytes()).isPositive();
    }

    @ParameterizedTest
    @ValueSource(ints = {20, 150})
    void rowsThatOverfillAChunkAreEachReadOnce(int rows) {
        backend.commit(adding(SCOPE, 0, rows, "tea" + " ".repeat(50_000))).block();

        assertThat(search(backend, SCOPE).documentFrequencies()).containsExactly(rows);
        assertThat(readings()).isEqualTo(rows * 50_000L > BUDGET ? 1 : 0);
    }

    @Test
    void searchesThatWaitForAScopeTooLargeShareItsReadingsAndEachGetsItsOwnAnswer() {
        Scope large = Scope.of("large");
        backend.commit(adding(large, 0, 9000, "tea"))
                .then(backend.commit(adding(large, 9000, 5, "black coffee")))
                .then(backend.commit(adding(SCOPE, 0, 5, "coffee")))
                .block();
        List<Search> searches = List.of(
                searchOf(Ranking.TEXT, "coffee", null, large),
                searchOf(Ranking.TEXT, "coffee", null, large, SCOPE),
                searchOf(Ranking.VECTOR, "", new float[] {1, -9, 40}, large),
                searchOf(Ranking.FUSED, "black", new float[] {9, 2, -70}, SCOPE, large));
        Function<Search, Mono<Set<String>>> answer = search -> backend.search(search)
                .map(found -> found.knowledge().candidates().stream()
                        .map(row -> row.id() + " " + row.distance() + " " + row.textScore())
                        .collect(Collectors.toSet()));
        List<Set<String>> alone =
                Flux.fromIterable(searches).concatMap(answer).collectList().block();
        long before = readings();

        List<List<Set<String>>> together = Flux.fromIterable(searches)
                .repeat(24)
                .flatMapSequential(answer)
                .buffer(searches.size())
                .collectList()
                .block();

        assertThat(alone).doesNotHaveDuplicates().allMatch(rows -> rows.size() >= 5);
        assertThat(together).hasSize(25).containsOnly(alone);
        assertThat(readings() - before).isBetween(1L, 25L);
    }

    @Test
    void loadsThatDoNotFitTogetherAllFinishAndNoSearchReadsTheFileItself() {
        List<Scope> scopes =
                IntStream.range(0, 4).mapToObj(i -> Scope.of("large" + i)).toList();
        scopes.forEach(scope -> backend.commit(adding(scope, 0, 3300, "tea")).block());

        List<Long> sizes = Flux.fromIterable(scopes)
                .flatMap(scope ->
                        Mono.fromSupplier(() -> search(backend, scope).size()).subscribeOn(Schedulers.boundedElastic()))
                .collectList()
                .block();

        assertThat(sizes).containsExactly(3300L, 3300L, 3300L, 3300L);
        assertThat(readings()).isZero();
        await().untilAsserted(() -> assertThat(bytes()).isBetween(BUDGET / 2, BUDGET));
    }

    private long readings() {
        return (long) meters.counter("hotmemory.embedded.uncached.searches").count();
    }

    private long bytes() {
        return (long) meters.get("hotmemory.embedded.cache.size").gauge().value();
    }

    private long loads() {
        return meters.timer("hotmemory.embedded.cache.loads").count();
    }
}
