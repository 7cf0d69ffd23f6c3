package dev.hotmemory.backend.hotdata;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A clean stand-in for each test, and memories on one database of it that are closed afterwards. */
abstract class HotdataFixture {
    static final String NAME = "memory";
    static final Scope SCOPE = Scope.of("acme", "o'neil@example.com");

    final TestEmbedder embedder = new TestEmbedder();
    final MeterRegistry meters = new SimpleMeterRegistry();
    private final List<Memory> memories = new ArrayList<>();

    @BeforeEach
    final void resetStandIn() {
        StandIn.reset();
    }

    @AfterEach
    final void closeMemories() {
        Flux.fromIterable(memories).flatMap(Memory::close).blockLast();
    }

    static HotdataBackend.Builder builder() {
        return StandIn.builder().name(NAME);
    }

    /** Not yet open. */
    final Memory memory(HotdataBackend.Builder backend, Embedder embedder) {
        MemoryBuilder builder = Memory.builder(backend.build()).meterRegistry(meters);
        Memory memory = (embedder == null ? builder : builder.embedder(embedder)).build();
        memories.add(memory);
        return memory;
    }

    final Memory open(HotdataBackend.Builder backend) {
        Memory memory = memory(backend, embedder);
        memory.ready().block();
        return memory;
    }

    final Memory open() {
        return open(builder());
    }

    /** With a lease that is neither renewed nor given up during a test, so that requests can be counted. */
    final Memory openHoldingTheLease() {
        Memory memory = open(builder().lease(Duration.ofMinutes(10), Duration.ofMillis(200), Duration.ofMinutes(5)));
        put(memory, "first", "The first fact").block();
        StandIn.takeRequests();
        return memory;
    }

    static Fact cued(String content) {
        return Fact.of(content).withCues("Why " + content + "?");
    }

    static Mono<Written> put(Memory memory, String key, String content) {
        return memory.store().put(Draft.of(SCOPE, key, cued(content)));
    }

    static List<String> history(Memory memory, String key) {
        return memory.store()
                .history(SCOPE, key)
                .map(MemoryRecord::content)
                .collectList()
                .block();
    }

    static List<String> ids(Table table) {
        return StandIn.sql(NAME, "SELECT id FROM " + table + " ORDER BY id");
    }

    /** The stored vector of a cue row, if there is one. */
    static Optional<float[]> cueVector(String key, int revision) {
        List<String> items = StandIn.sql(
                NAME,
                "SELECT unnest(cues_embedding) FROM " + Table.CUE + " WHERE id = "
                        + Sql.text(RecordId.of(SCOPE, key, revision).toString()));
        float[] vector = new float[items.size()];
        IntStream.range(0, vector.length).forEach(i -> vector[i] = Float.parseFloat(items.get(i)));
        return Optional.of(vector).filter(found -> found.length > 0);
    }
}
