package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.recall.Recency;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import reactor.core.publisher.Mono;

/** The snippets of docs/concepts.md, docs/recall.md and docs/operations.md, here so that they compile. */
final class Manual {
    private Manual() {}

    static Mono<Written> facts(Memory memory, Instant march, Instant june) {
        Scope alice = Scope.of("acme", "alice@example.com");
        Fact rail = Fact.of("We ship by rail").withSubject("shipping").withValidFrom(march);
        Fact barge = rail.withContent("We ship by barge").withValidFrom(june);

        Mono<Written> corrected = memory.remember(alice, rail)
                .flatMap(first -> memory.supersede(alice, first.id().key(), barge));
        return corrected;
    }

    static Mono<String> recall(Memory memory, Scope alice, Scope team) {
        RecallQuery query = RecallQuery.of("How do we ship?", alice, team)
                .withLimit(20)
                .withBudget(4000)
                .withRecency(Recency.LINEAR)
                .withDeadline(Duration.ofMillis(800));
        Mono<String> block = memory.recall(query).map(Recall::text);
        return block;
    }

    static Memory tuned(Backend backend, MeterRegistry registry) {
        Memory memory = Memory.builder(backend)
                .meterRegistry(registry)
                .batching(batching -> batching.withMaxRecords(500).withInterval(Duration.ofMillis(5)))
                .extraction(extraction -> extraction.withIdle(Duration.ofSeconds(10)))
                .sweepEvery(Duration.ofMinutes(15))
                .build();
        return memory;
    }
}
