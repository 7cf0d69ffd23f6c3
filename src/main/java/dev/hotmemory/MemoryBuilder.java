package dev.hotmemory;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Batching;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.model.Consolidator;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extractor;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Sets up a {@link Memory}. Every setting is optional. */
public final class MemoryBuilder {
    final Backend backend;

    @Nullable
    Embedder embedder;

    @Nullable
    Extractor extractor;

    @Nullable
    Consolidator consolidator;

    Clock clock = Clock.systemUTC();
    ZoneId zone = ZoneOffset.UTC;
    Batching batching;
    ExtractionSettings extraction = ExtractionSettings.defaults();
    Duration sweepEvery = Duration.ofHours(1);
    MeterRegistry meters = new CompositeMeterRegistry();
    ObservationRegistry observations = ObservationRegistry.NOOP;

    MemoryBuilder(Backend backend) {
        this.backend = requireNonNull(backend, "backend");
        this.batching = backend.batching();
    }

    /** Without one, search is by words alone. */
    public MemoryBuilder embedder(Embedder embedder) {
        this.embedder = requireNonNull(embedder, "embedder");
        return this;
    }

    /** Without one, turns and documents are stored and recalled as they are. */
    public MemoryBuilder extractor(Extractor extractor) {
        this.extractor = requireNonNull(extractor, "extractor");
        return this;
    }

    /** Only {@link Memory#consolidate} calls it. */
    public MemoryBuilder consolidator(Consolidator consolidator) {
        this.consolidator = requireNonNull(consolidator, "consolidator");
        return this;
    }

    /** Dates writes and decides what has lapsed. Timers do not use it. */
    public MemoryBuilder clock(Clock clock) {
        this.clock = requireNonNull(clock, "clock");
        return this;
    }

    /** The zone of the dates that the extractor and the block see. The default is UTC, whatever the JVM's is. */
    public MemoryBuilder zone(ZoneId zone) {
        this.zone = requireNonNull(zone, "zone");
        return this;
    }

    /** Changes the backend's own write settings. */
    public MemoryBuilder batching(UnaryOperator<Batching> change) {
        this.batching = requireNonNull(change.apply(batching), "batching");
        return this;
    }

    /** Changes {@link ExtractionSettings#defaults()}. */
    public MemoryBuilder extraction(UnaryOperator<ExtractionSettings> change) {
        this.extraction = requireNonNull(change.apply(extraction), "extraction");
        return this;
    }

    /** How often lapsed records are deleted. The default is every hour; zero turns it off. */
    public MemoryBuilder sweepEvery(Duration period) {
        RefusedException.require(!period.isNegative(), "A period cannot be negative");
        this.sweepEvery = period;
        return this;
    }

    /** Where meters go. By default, nowhere. */
    public MemoryBuilder meterRegistry(MeterRegistry meters) {
        this.meters = requireNonNull(meters, "meters");
        return this;
    }

    /** Where a recall's phases are observed, for tracing. By default, nowhere. */
    public MemoryBuilder observationRegistry(ObservationRegistry observations) {
        this.observations = requireNonNull(observations, "observations");
        return this;
    }

    /** Does no I/O. The backend belongs to the memory from here on. */
    public Memory build() {
        return new Memory(this);
    }
}
