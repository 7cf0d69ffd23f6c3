package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.testing.TestConsolidator;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.util.List;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class KnowledgeTablesTest {
    @Test
    void pythonReadsADatabaseWithEntitiesObservationsAndPages() {
        StandIn.reset();
        String name = "knowledge";
        Scope scope = Scope.of("acme");
        Memory memory = Memory.builder(StandIn.backend(name))
                .embedder(new TestEmbedder())
                .consolidator(new TestConsolidator())
                .build();
        Mono.when(
                        memory.remember(scope, List.of(Fact.of("a").withEntities("Rui Costa"), Fact.of("b"))),
                        memory.pages().create(scope, "ops/on call @ night", "# Rota"))
                .block();
        assertThat(memory.consolidate(scope).block()).hasSize(1);
        memory.close().block();

        StandIn.assertPythonReads(name);
    }
}
