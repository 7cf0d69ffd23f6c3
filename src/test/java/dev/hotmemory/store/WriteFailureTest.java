package dev.hotmemory.store;

import static dev.hotmemory.value.Written.Outcome.CREATED;
import static dev.hotmemory.value.Written.Outcome.REFUSED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.testing.SpyBackend;
import dev.hotmemory.testing.VirtualTimeFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

/** What a failing backend, embedder or caller does to the writes around it. */
class WriteFailureTest extends VirtualTimeFixture {
    private void failCommits(int times, Throwable error) {
        var left = new AtomicInteger(times);
        backend.before(
                method -> method.equals("commit") && left.getAndDecrement() > 0 ? Mono.error(error) : Mono.empty());
    }

    private CompletableFuture<Written> putUntilDone() {
        CompletableFuture<Written> put = store.put(draft("k", "text")).toFuture();
        advanceUntil(Duration.ofSeconds(1), put::isDone);
        return put;
    }

    @Test
    void anOverloadDefersTheFlushWithoutUsingItsRetriesOrEmbeddingAgain() {
        onVirtualTime(builder -> builder.batching(batching -> batching.withPatience(Duration.ofDays(1))));
        failCommits(10, new IllegalStateException(new OverloadedException("locked", Duration.ofSeconds(30), null)));

        assertThat(putUntilDone().join().outcome()).isEqualTo(CREATED);
        assertThat(time.now(TimeUnit.SECONDS)).isGreaterThanOrEqualTo(300);
        assertThat(counted("hotmemory.retries", "reason", "overloaded")).isEqualTo(10);
        assertThat(counted("hotmemory.retries", "reason", "unavailable")).isZero();
        assertThat(embedder.calls).hasSize(1);
    }

    @Test
    void anOverloadThatOutlastsThePatienceIsReported() {
        onVirtualTime(builder -> builder.batching(batching -> batching.withPatience(Duration.ofSeconds(20))));
        failCommits(Integer.MAX_VALUE, new OverloadedException("locked"));

        assertThatThrownBy(putUntilDone()::join).hasCauseInstanceOf(OverloadedException.class);
        assertThat(time.now(TimeUnit.SECONDS)).isGreaterThanOrEqualTo(20);
    }

    @Test
    void anUnavailableBackendIsRetriedThreeTimesAndThePipelineGoesOn() {
        onVirtualTime(builder -> builder);
        failCommits(4, new UnavailableException("down"));

        assertThatThrownBy(putUntilDone()::join).hasCauseInstanceOf(UnavailableException.class);
        assertThat(backend.count("commit")).isEqualTo(4);
        assertThat(putUntilDone().join().outcome()).isEqualTo(CREATED);
    }

    @Test
    void anUnknownOutcomeIsReportedAndNotRetried() {
        failCommits(1, new OutcomeUnknownException("lost", new OverloadedException("locked")));

        StepVerifier.create(store.put(draft("k", "text"))).verifyError(OutcomeUnknownException.class);
        assertThat(backend.count("commit")).isEqualTo(1);
    }

    @Test
    void aFailedOpenCanBeTriedAgain() {
        backend.before(method -> Mono.error(new RefusedException("not yet")));
        assertRefused(memory.ready(), "not yet");
        backend.before(method -> Mono.empty());

        assertThat(put("k", "text").outcome()).isEqualTo(CREATED);
        assertThat(backend.count("open")).isEqualTo(2);
    }

    @Test
    void aConflictPlansOnlyItsLosersAgain() {
        EmbeddedBackend shared = EmbeddedBackend.inMemory();
        var spy = new SpyBackend(shared);
        Memory rival = Memory.builder(shared).build();
        Memory ours = Memory.builder(spy)
                .batching(batching -> batching.withMaxRecords(3).withInterval(Duration.ofHours(1)))
                .build();
        Mono<Written> rivalWrite =
                rival.store().put(draft("contended", "rival")).cache();
        spy.before(method -> method.equals("commit") ? rivalWrite : Mono.empty());

        List<Written> written = all(ours.store()
                .putAll(Flux.just(draft("contended", "one"), draft("free", "x"), draft("contended", "two"))));

        assertThat(written).extracting(one -> one.id().revision()).containsExactly(2L, 1L, 3L);
        assertThat(spy.commits)
                .map(commit -> commit.keys().stream()
                        .map(change -> change.key().storedKey())
                        .toList())
                .containsExactly(List.of("contended", "free"), List.of("free"), List.of("contended"));
        Mono.when(ours.close(), rival.close()).block();
    }

    @Test
    void aTextThatTheEmbedderRefusesFailsAloneAndIsNotQuoted() {
        embedder.before(
                texts -> texts.contains("poison") ? Mono.error(new IllegalArgumentException("poison")) : Mono.empty());

        List<Written> written = putAll(IntStream.range(0, 10)
                .mapToObj(i -> draft("k" + i, i == 4 ? "poison" : "fact " + i))
                .toArray(Draft[]::new));

        assertThat(written).filteredOn(one -> one.outcome() == REFUSED).containsExactly(written.get(4));
        assertThat(written.get(4).cause().orElseThrow()).hasMessageNotContaining("poison");
        assertRefused(memory.remember(BOB, List.of(Fact.of("fine"), Fact.of("poison"))), "embedder");
        assertThat(contents(ACME)).hasSize(9);
        assertThat(counted("hotmemory.failures", "task", "stream_item")).isEqualTo(1);
    }

    @Test
    void anEmbedderThatIsDownEndsAStreamAndIsNotAskedForEachText() {
        reopen(builder ->
                builder.batching(batching -> batching.withMaxRecords(100).withInterval(Duration.ofHours(1))));
        embedder.before(texts -> Mono.error(new IllegalStateException()));

        StepVerifier.create(store.putAll(Flux.range(0, 100).map(i -> draft("k" + i, "text " + i))))
                .verifyError(UnavailableException.class);
        assertThat(embedder.calls).hasSize(2);
    }

    @Test
    void badVectorsAreNeverStored() {
        Map<String, float[]> vectors =
                Map.of("zero", new float[2], "nan", new float[] {1, Float.NaN}, "short", new float[] {1});
        reopen(builder -> builder.embedder(BatchingEmbedder.of(
                "m",
                2,
                texts -> Mono.just(texts.stream()
                        .map(text -> vectors.getOrDefault(text, new float[] {1, 2}))
                        .toList()))));

        assertThat(putAll(draft("a", "zero"), draft("b", "nan"), draft("c", "fine"), draft("d", "short")))
                .extracting(Written::outcome)
                .containsExactly(REFUSED, REFUSED, CREATED, REFUSED);
    }

    @Test
    void aStalledEmbedderHoldsBackNeitherOtherWritesNorAnErasure() {
        Sinks.Empty<Void> release = Sinks.empty();
        embedder.before(texts -> texts.get(0).startsWith("slow") ? release.asMono() : Mono.empty());
        List<CompletableFuture<Written>> stalled = new ArrayList<>();
        for (int i = 1; i <= 5; i++) {
            stalled.add(store.put(draft("k" + i, "slow " + i)).toFuture());
            await().pollInterval(Duration.ofMillis(5)).until(() -> embedder.calls.size() == stalled.size());
        }

        put(BOB, "k", Fact.of("quick"));
        memory.erase(ALICE).block();
        release.tryEmitEmpty().orThrow();

        assertThat(stalled).allSatisfy(put -> assertThatThrownBy(put::join).hasCauseInstanceOf(RefusedException.class));
        assertThat(contents(ACME)).containsExactly("quick");
    }

    @Test
    void callersThatBlockOrThrowHoldBackNoOne() {
        var release = new CompletableFuture<Void>();
        var blocked = new AtomicInteger();
        for (int i = 0; i < 12; i++) {
            store.put(draft("slow" + i, "x")).subscribe(written -> {
                blocked.incrementAndGet();
                release.join();
            });
        }
        store.put(draft("throws", "x"))
                .map(written -> 1 / Math.abs(written.id().revision() - 1))
                .onErrorComplete()
                .subscribe();

        try {
            assertThat(put("quick", "x").outcome()).isEqualTo(CREATED);
            await().until(() -> blocked.get() == 12);
            assertThat(memory.recall(ALICE, "x").block().records()).isNotEmpty();
        } finally {
            release.complete(null);
        }
    }
}
