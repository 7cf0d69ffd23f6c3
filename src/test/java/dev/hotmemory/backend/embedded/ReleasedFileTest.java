package dev.hotmemory.backend.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.lifecycle.Archive;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A file that 0.1.0 wrote, by importing export-v1.jsonl. Every later version has to open it whole. */
class ReleasedFileTest {
    private static final Path RESOURCES = Path.of("src", "test", "resources");
    private static final Scope ALICE = Scope.of("acme", "alice@example.com");

    @Test
    void theFirstFormatOpensWholeAndCarriesOn(@TempDir Path folder) throws IOException {
        Path file = Files.copy(RESOURCES.resolve("embedded-0.1.0.db"), folder.resolve("memory.db"));
        Memory memory = Memory.builder(EmbeddedBackend.at(file))
                .embedder(new TestEmbedder("test-words", 4))
                .build();

        assertThat(memory.archive()
                        .exportAll(Archive.Vectors.INCLUDE)
                        .collectList()
                        .block())
                .containsExactlyInAnyOrderElementsOf(Files.readAllLines(RESOURCES.resolve("export-v1.jsonl")));
        assertThat(memory.recall(ALICE, "Which floor is the desk on?").block().text())
                .startsWith("[2026-06-01] Desk on floor 3");
        assertThat(memory.remember(ALICE, Fact.of("desk on floor 3")).block().outcome())
                .isEqualTo(Written.Outcome.UNCHANGED);
        assertThat(memory.load(ALICE, "doc", "").block().retired()).hasSize(2);
        memory.close().block();
    }
}
