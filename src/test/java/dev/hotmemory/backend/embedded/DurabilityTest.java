package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static dev.hotmemory.backend.embedded.Fixtures.adding;
import static dev.hotmemory.backend.embedded.Fixtures.list;
import static dev.hotmemory.backend.embedded.Fixtures.open;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.value.Filter;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class DurabilityTest {
    @TempDir
    Path folder;

    @Test
    void aKilledWriterLosesNoAcknowledgedCommitAndLeavesNoHalfOfOne() throws IOException {
        Path file = folder.resolve("memory.db");
        int acknowledged = 0;
        try (var writer = new OtherProcess("write", file)) {
            while (acknowledged < 25_000) { // Enough that some entries have settled, and some have not.
                acknowledged = Integer.parseInt(writer.nextLine());
            }
        }

        EmbeddedBackend backend = open(file);
        int found = list(backend, SCOPE).size();
        assertThat(found).isGreaterThanOrEqualTo(acknowledged);
        assertThat(found % OtherProcess.KEYS_PER_COMMIT).isZero();
        assertThat(backend.commit(adding(SCOPE, found - 1, 1, "again")).block()).isInstanceOf(Committed.Conflict.class);
        backend.close().block();
    }

    @Test
    @EnabledOnOs(OS.LINUX)
    void aFileThatCannotGrowFailsTheCommitAndKeepsTheOthers() throws IOException {
        Path file = folder.resolve("memory.db");
        int acknowledged = 0;
        try (var writer = new OtherProcess("write", file, "bash", "-c", "ulimit -f 3000; exec \"$@\"", "limited")) {
            String line = writer.nextLine();
            for (; line.matches("\\d+"); line = writer.nextLine()) {
                acknowledged = Integer.parseInt(line);
            }
            assertThat(line).contains("UnavailableException", "full");
        }

        EmbeddedBackend backend = open(file);
        assertThat(list(backend, SCOPE)).isNotEmpty().hasSize(acknowledged);
        backend.close().block();
    }

    @Test
    void aFullDatabaseAnswersReadsAndTakesWritesAgainOnceThereIsRoom() {
        Storage storage = Storage.open(folder.resolve("memory.db"));
        var upkeep = new Upkeep(storage);
        storage.run(Schema::ensure);
        Supplier<List<Row>> rows = () -> storage.read(
                reader -> Scans.all(reader, Scan.of(List.of(SCOPE), Scan.Rows.LISTED, Filter.any(), Fixtures.NOW)));
        try (var writer = new Writer(storage, upkeep, committed -> {})) {
            writer.commit(adding(SCOPE, 0, 1000, "tea"))
                    .then(writer.run(sql -> sql.run("PRAGMA max_page_count = 1")))
                    .block();
            Commit large = adding(SCOPE, 1000, 1000, "tea");

            assertThatThrownBy(writer.commit(large)::block)
                    .isInstanceOf(UnavailableException.class)
                    .hasMessageContaining("full");
            assertThatThrownBy(writer.run(upkeep::compact)::block).isInstanceOf(UnavailableException.class);
            assertThat(rows.get()).hasSize(1000);

            writer.run(sql -> sql.run("PRAGMA max_page_count = 1000000"))
                    .then(writer.commit(large))
                    .block();
            assertThat(rows.get()).hasSize(2000);
            writer.run(upkeep::compact).block();
            assertThat(Counts.of(storage, List.of(), Fixtures.NOW))
                    .map(Count::listed)
                    .containsExactly(2000L);
            assertThat(rows.get()).hasSize(2000);
        }
    }
}
