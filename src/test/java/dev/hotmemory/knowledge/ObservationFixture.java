package dev.hotmemory.knowledge;

import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Written;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import reactor.core.publisher.Flux;

/** A memory with a consolidator. */
abstract class ObservationFixture extends MemoryFixture {
    final TestConsolidator consolidator = new TestConsolidator();

    @BeforeEach
    final void addConsolidator() {
        reopen(builder -> builder.consolidator(consolidator));
    }

    /** Puts facts whose keys are their contents. */
    final void about(String subject, String... contents) {
        all(store.putAll(Flux.just(contents)
                .map(content -> Draft.of(ALICE, content, Fact.of(content).withSubject(subject)))));
    }

    final List<Written> consolidate() {
        return memory.consolidate(ACME).block();
    }

    final List<String> observations() {
        return TestConsolidator.observations(memory, ACME);
    }
}
