package dev.hotmemory.recall;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Times one recall as phases that follow each other without a gap, each an observation under the caller's own. */
final class Stopwatch {
    private final io.micrometer.core.instrument.Clock clock;
    private final ObservationRegistry registry;
    private final Observation recall;
    private final long start;
    private final Map<String, Duration> phases = new HashMap<>();
    private final Map<String, Duration> diagnostics = new HashMap<>();
    private String phase = "prepare";
    private long phaseStart;
    private Observation current = Observation.NOOP;
    private boolean ended;

    Stopwatch(MeterRegistry meters, ObservationRegistry registry, @Nullable Observation parent) {
        this.clock = meters.config().clock();
        this.registry = registry;
        this.start = clock.monotonicTime();
        this.phaseStart = start;
        Observation observation = Observation.createNotStarted("hotmemory.recall", registry);
        this.recall = (parent == null ? observation : observation.parentObservation(parent)).start();
    }

    /** Ends the phase that is running and begins the next. */
    synchronized void begin(String next) {
        endPhase();
        phase = next;
        if (!ended) {
            current = Observation.createNotStarted("hotmemory.recall.phase", registry)
                    .contextualName(next)
                    .lowCardinalityKeyValue("phase", next)
                    .parentObservation(recall)
                    .start();
        }
    }

    /** Notes how long the running phase has taken so far. */
    synchronized void note(String diagnostic) {
        diagnostics.put(diagnostic, Duration.ofNanos(clock.monotonicTime() - phaseStart));
    }

    synchronized Duration elapsed() {
        return Duration.ofNanos(clock.monotonicTime() - start);
    }

    synchronized Timings finish() {
        end(null);
        Map<String, Duration> longestFirst = new LinkedHashMap<>();
        phases.entrySet().stream()
                .sorted(Map.Entry.<String, Duration>comparingByValue().reversed())
                .forEach(entry -> longestFirst.put(entry.getKey(), entry.getValue()));
        return new Timings(
                Duration.ofNanos(phaseStart - start),
                Collections.unmodifiableMap(longestFirst),
                Map.copyOf(diagnostics));
    }

    synchronized void end(@Nullable Throwable error) {
        if (!ended) {
            ended = true;
            endPhase();
            (error == null ? recall : recall.error(error)).stop();
        }
    }

    private void endPhase() {
        long now = clock.monotonicTime();
        phases.merge(phase, Duration.ofNanos(now - phaseStart), Duration::plus);
        phaseStart = now;
        current.stop();
        current = Observation.NOOP;
    }
}
