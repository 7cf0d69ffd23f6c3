package dev.hotmemory.model;

import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import java.util.List;
import reactor.core.publisher.Mono;

/** Sums up facts. {@link ChatConsolidator} does it with a chat model. */
@FunctionalInterface
public interface Consolidator {
    /**
     * Emits summaries of some of the facts, which are all of one scope; an empty list means that there is nothing to sum
     * up. A summary names the ids of its facts in {@link Fact#withSources}; if it names none of them, it rests on all.
     * It must not block.
     */
    Mono<List<Fact>> consolidate(List<MemoryRecord> facts);
}
