package dev.hotmemory.recall;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.Reranker;
import dev.hotmemory.testing.VirtualTimeFixture;
import dev.hotmemory.value.Ranking;
import io.micrometer.core.instrument.MockClock;
import io.micrometer.core.instrument.simple.SimpleConfig;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

/** Deadlines, failures and timings. */
class ResilienceTest extends VirtualTimeFixture {
    private static final RecallQuery PUMP = RecallQuery.of("pump", ALICE);

    @Test
    void aSlowEmbedderIsLeftBehindAtTheDeadline() {
        onVirtualTime(builder -> builder);
        put("k", "The pump leaks");
        embedder.before(texts -> Mono.never());

        StepVerifier.create(memory.recall(PUMP.withDeadline(Duration.ofSeconds(30))))
                .then(() -> time.advanceTimeBy(Duration.ofSeconds(20)))
                .then(() -> assertThat(backend.count("search")).isZero())
                .then(() -> time.advanceTimeBy(Duration.ofSeconds(10)))
                .assertNext(recall -> assertThat(recall)
                        .extracting(Recall::text, Recall::missing)
                        .containsExactly("The pump leaks", Set.of(Recall.Model.EMBEDDER)))
                .verifyComplete();
        assertThat(counted("hotmemory.failures", "task", "recall_embedder")).isEqualTo(1);
    }

    @Test
    void aRerankerThatFailsOrMiscountsLeavesTheRankedOrder() {
        putAll(draft("a", "pump"), draft("b", "pump room"));

        for (Reranker broken : List.<Reranker>of(
                (query, texts) -> Mono.error(new IllegalStateException()),
                (query, texts) -> Mono.just(List.of(1.0)),
                (query, texts) -> Mono.empty())) {
            assertThat(recall(PUMP.withReranker(broken)))
                    .extracting(Recall::text, Recall::isDegraded)
                    .containsExactly("pump\npump room", true);
        }
        assertThat(recall(PUMP).isDegraded()).isFalse();
    }

    @Test
    void aFailingBackendIsAnErrorAndNeverAnEmptyBlock() {
        backend.before(method -> method.equals("search") ? Mono.error(new IllegalStateException()) : Mono.empty());

        StepVerifier.create(memory.recall(PUMP)).verifyError(UnavailableException.class);
    }

    @Test
    void aCancelStopsBeforeTheNextStage() {
        Sinks.Empty<Void> release = Sinks.empty();
        embedder.before(texts -> release.asMono());

        memory.recall(PUMP).subscribe().dispose();
        release.tryEmitEmpty().orThrow();

        assertThat(backend.calls).isEmpty();
    }

    @Test
    void fiveHundredWaitingRecallsHoldNoThreads() {
        put("k", "pump");
        recall(PUMP);
        embedder.before(texts -> Mono.delay(Duration.ofMillis(200)));
        var threads = ManagementFactory.getThreadMXBean();
        long before = threads.getTotalStartedThreadCount();

        assertThat(all(Flux.range(0, 500).flatMap(i -> memory.recall(PUMP).map(Recall::text), 500)))
                .hasSize(500)
                .containsOnly("pump");
        assertThat(threads.getTotalStartedThreadCount() - before)
                .isLessThan(20 + 4L * Runtime.getRuntime().availableProcessors());
    }

    @Test
    void phasesAddUpLongestFirstWithDiagnosticsApart() {
        var ticks = new MockClock();
        reopen(builder -> builder.meterRegistry(new SimpleMeterRegistry(SimpleConfig.DEFAULT, ticks)));
        put("k", "pump");
        embedder.before(texts -> Mono.fromRunnable(() -> ticks.addSeconds(1)));
        backend.before(method -> Mono.fromRunnable(() -> ticks.addSeconds(2)));
        Reranker slow =
                (query, texts) -> Mono.fromRunnable(() -> ticks.addSeconds(4)).thenReturn(List.of(1.0));

        Timings timings = recall(PUMP.withReranker(slow)).timings();

        assertThat(timings.total())
                .hasSeconds(7)
                .isEqualTo(timings.phases().values().stream().reduce(Duration.ZERO, Duration::plus));
        assertThat(timings.phases().keySet()).startsWith("rerank", "search", "embed");
        assertThat(timings.diagnostics()).isEqualTo(Map.of("backend", Duration.ofSeconds(2)));
        assertThat(recall(PUMP.withRanking(Ranking.TEXT)).timings().phases())
                .containsOnlyKeys("prepare", "search", "render");
    }

    @Test
    void phasesAreObservedUnderTheCallersOwnObservation() {
        Queue<Observation.Context> stopped = new ConcurrentLinkedQueue<>();
        ObservationRegistry registry = ObservationRegistry.create();
        registry.observationConfig().observationHandler(new ObservationHandler<Observation.Context>() {
            @Override
            public boolean supportsContext(Observation.Context context) {
                return true;
            }

            @Override
            public void onStop(Observation.Context context) {
                stopped.add(context);
            }
        });
        reopen(builder -> builder.observationRegistry(registry));
        Observation request = Observation.start("request", registry);

        memory.recall(PUMP)
                .contextWrite(context -> context.put("micrometer.observation", request))
                .block();

        assertThat(stopped)
                .extracting(
                        Observation.Context::getContextualName,
                        context ->
                                context.getParentObservation().getContextView().getName())
                .containsExactly(
                        tuple("embed", "hotmemory.recall"),
                        tuple("search", "hotmemory.recall"),
                        tuple("render", "hotmemory.recall"),
                        tuple(null, "request"));
    }
}
