package dev.hotmemory.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.testing.VirtualTimeFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;
import reactor.test.util.RaceTestUtils;

/** When flushes start, and how the queue is bounded. */
class BatchingTest extends VirtualTimeFixture {
    private static final Duration INTERVAL = Duration.ofSeconds(5);

    private List<CompletableFuture<Written>> startPuts(int from, int count) {
        return IntStream.range(from, from + count)
                .mapToObj(i -> store.put(draft("k" + i, "text " + i)).toFuture())
                .toList();
    }

    private long flushes(String reason) {
        return meters.summary("hotmemory.flush.records", "reason", reason).count();
    }

    private Sinks.Empty<Void> holdCommits() {
        Sinks.Empty<Void> release = Sinks.empty();
        backend.before(method -> method.equals("commit") ? release.asMono() : Mono.empty());
        return release;
    }

    @Test
    void aQuietWriterIsFlushedByTheTimer() {
        onVirtualTime(builder -> builder.batching(batching -> batching.withInterval(INTERVAL)));

        StepVerifier.create(Flux.merge(store.put(draft("a", "one")), store.put(draft("b", "two"))))
                .then(() -> time.advanceTimeBy(INTERVAL.minusMillis(1)))
                .then(() -> assertThat(backend.count("read")).isZero())
                .then(() -> time.advanceTimeBy(Duration.ofMillis(1)))
                .expectNextCount(2)
                .verifyComplete();
        assertThat(flushes("interval")).isEqualTo(1);
        assertThat(embedder.calls).containsExactly(List.of("one", "two"));
    }

    @Test
    void aCountOrASizeStartsAFlushBeforeTheInterval() {
        onVirtualTime(builder -> builder.batching(
                batching -> batching.withInterval(INTERVAL).withMaxRecords(3).withMaxBytes(10_000)));

        List<CompletableFuture<Written>> puts = startPuts(0, 4);
        puts.get(2).join();
        assertThat(puts.get(3)).isNotDone();
        put("large", "x".repeat(10_000));

        assertThat(puts.get(3).join().hasId()).isTrue();
        assertThat(List.of(flushes("count"), flushes("bytes"), flushes("interval")))
                .containsExactly(1L, 1L, 0L);
    }

    @Test
    void aFullQueueRefusesALonePutAtOnceAndACancelFreesItsPlace() {
        onVirtualTime(builder ->
                builder.batching(batching -> batching.withInterval(INTERVAL).withQueue(3, 1 << 20)));
        List<CompletableFuture<Written>> puts = startPuts(0, 3);

        StepVerifier.create(store.put(draft("over", "x"))).verifyError(OverloadedException.class);
        assertThat(meters.get("hotmemory.queue.records").gauge().value()).isEqualTo(3);
        puts.get(0).cancel(true);
        CompletableFuture<Written> last = startPuts(3, 1).get(0);
        time.advanceTimeBy(INTERVAL);

        last.join();
        assertThat(contents(ALICE)).containsExactlyInAnyOrder("text 1", "text 2", "text 3");
        assertThat(meters.get("hotmemory.operation")
                        .tags("operation", "put", "outcome", "overloaded")
                        .timer()
                        .count())
                .isEqualTo(1);
    }

    @Test
    void fiftyThousandConcurrentPutsFitByDefault() {
        reopenBare(builder -> builder);
        Sinks.Empty<Void> release = holdCommits();
        List<CompletableFuture<Written>> puts = startPuts(0, 50_000);
        release.tryEmitEmpty().orThrow();

        assertThat(puts.stream()
                        .map(CompletableFuture::join)
                        .filter(Written::hasId)
                        .count())
                .isEqualTo(50_000);
    }

    @Test
    void aStreamIsSlowedDownAndLeavesRoomForLonePuts() {
        reopen(builder -> builder.batching(batching -> batching.withQueue(1000, 1 << 20)));
        Sinks.Empty<Void> release = holdCommits();
        var taken = new AtomicInteger();
        Flux<Draft> large = Flux.range(0, 60).map(i -> draft("k" + taken.incrementAndGet(), "x".repeat(100_000) + i));

        CompletableFuture<Long> stream = store.putAll(large).count().toFuture();
        CompletableFuture<Written> lone = store.put(draft("lone", "small")).toFuture();
        await().until(() -> backend.count("commit") > 0);

        assertThat(taken).hasValue(6);
        release.tryEmitEmpty().orThrow();
        assertThat(lone.join().hasId()).isTrue();
        assertThat(stream.join()).isEqualTo(60);
    }

    @Test
    void lonePutsThatKeepTheQueueFullDoNotStarveAStream() {
        reopen(builder -> builder.batching(
                batching -> batching.withQueue(100, 1 << 20).withMaxRecords(10).withConcurrency(1)));
        var serial = new AtomicInteger();
        Runnable fill = () -> startPuts(serial.getAndAdd(100), 100);
        backend.before(method -> Mono.fromRunnable(fill));
        fill.run();

        assertThat(memory.capture(BOB, Flux.range(0, 30).map(i -> turn("t" + i, "text")))
                        .count()
                        .block(Duration.ofSeconds(20)))
                .isEqualTo(30);
    }

    @Test
    void aStreamStopsTakingWhileItsSubscriberWantsNothing() {
        reopen(builder ->
                builder.batching(batching -> batching.withMaxRecords(10).withConcurrency(1)));
        var taken = new AtomicInteger();

        StepVerifier.create(store.putAll(Flux.range(0, 1000).map(i -> draft("k" + taken.incrementAndGet(), "x"))), 1)
                .expectNextCount(1)
                .then(() -> await().until(() -> contents(ALICE).size() == taken.get()))
                .then(() -> assertThat(taken.get()).isLessThan(50))
                .thenRequest(999)
                .expectNextCount(999)
                .verifyComplete();
    }

    @Test
    void oneTenantsImportDoesNotStarveAnothersPut() {
        reopen(builder ->
                builder.batching(batching -> batching.withMaxRecords(10).withConcurrency(1)));
        Sinks.Empty<Void> release = holdCommits();
        List<CompletableFuture<Written>> bulk = startPuts(0, 1000);
        Scope other = Scope.of("other");
        CompletableFuture<Written> lone =
                store.put(Draft.of(other, "k", Fact.of("x"))).toFuture();
        release.tryEmitEmpty().orThrow();
        lone.join();
        bulk.forEach(CompletableFuture::join);

        assertThat(backend.commits.stream().limit(8).flatMap(commit -> commit.keys().stream()))
                .anyMatch(change -> change.key().scope().equals(other));
    }

    @Test
    void laterBatchesAreEmbeddedWhileAnEarlierOneIsStoredWithinTheCommitLimit() {
        reopen(builder ->
                builder.batching(batching -> batching.withMaxRecords(1).withConcurrency(3)));
        Sinks.Empty<Void> release = holdCommits();

        List<CompletableFuture<Written>> puts = startPuts(0, 9);
        await().until(() -> backend.count("commit") == 3);

        assertThat(embedder.texts()).hasSizeGreaterThanOrEqualTo(3);
        await().during(Duration.ofMillis(100)).until(() -> backend.count("commit") == 3);
        release.tryEmitEmpty().orThrow();
        puts.forEach(CompletableFuture::join);
    }

    @Test
    void lapsedRecordsAreSweptOnASchedule() {
        onVirtualTime(builder -> builder.sweepEvery(Duration.ofMinutes(10)));
        put(ALICE, "k", Fact.of("brief").withForgetAfter(NOW));

        time.advanceTimeBy(Duration.ofMinutes(9));
        assertThat(backend.count("scan")).isZero();
        time.advanceTimeBy(Duration.ofMinutes(1));

        await().until(() -> history("k").isEmpty() && backend.count("compact") == 1);
    }

    @Test
    void everyPutThatRacesWithCloseIsAnsweredOrRefusedAsClosed() {
        for (int round = 0; round < 30; round++) {
            reopenBare(builder -> builder);
            var puts = new AtomicReference<List<CompletableFuture<Written>>>();
            RaceTestUtils.race(
                    () -> puts.set(startPuts(0, 200)), () -> memory.close().block());

            long stored = puts.get().stream()
                    .filter(put -> Mono.fromFuture(put)
                                    .onErrorComplete(ClosedException.class)
                                    .block()
                            != null)
                    .count();
            assertThat(backend.commits.stream()
                            .mapToLong(commit -> commit.keys().size())
                            .sum())
                    .isEqualTo(stored);
        }
    }

    @Test
    void whileAFlushIsUnderWayTheNextTakesOnlyItsShareOfTheWrites() {
        onVirtualTime(builder -> builder.batching(batching -> batching.withConcurrency(2)));
        Sinks.Empty<Void> first = holdCommits();
        List<CompletableFuture<Written>> puts = new ArrayList<>(startPuts(0, 1));
        await().until(() -> backend.count("commit") == 1);
        Sinks.Empty<Void> others = holdCommits();
        puts.addAll(startPuts(1, 1));
        await().until(() -> backend.count("commit") == 2);
        puts.addAll(startPuts(2, 63));

        first.tryEmitEmpty().orThrow();
        await().until(() -> backend.count("commit") == 3);
        others.tryEmitEmpty().orThrow();

        puts.forEach(CompletableFuture::join);
        assertThat(meters.summary("hotmemory.flush.records", "reason", "interval")
                        .max())
                .isEqualTo(32);
    }

    @Test
    void memoriesOnOneRegistryReportTheSumOfTheirQueuesUntilEachCloses() {
        UnaryOperator<MemoryBuilder> patient = builder ->
                builder.meterRegistry(meters).batching(batching -> batching.withInterval(Duration.ofHours(1)));
        reopenBare(patient);
        Memory other = patient.apply(Memory.builder(EmbeddedBackend.inMemory())).build();
        startPuts(0, 2);
        var third = other.store().put(draft("k", "text")).toFuture();
        assertThat(meters.get("hotmemory.queue.records").gauge().value()).isEqualTo(3);

        other.close().block();

        assertThat(third.join().hasId()).isTrue();
        assertThat(meters.get("hotmemory.queue.records").gauge().value()).isEqualTo(2);
    }
}
