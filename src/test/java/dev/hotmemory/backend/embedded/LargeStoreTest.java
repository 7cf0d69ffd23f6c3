package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** With enough rows that tails fill, and the filter of the table is built in several steps. */
class LargeStoreTest {
    private static final int ROWS_PER_COMMIT = 10_000;

    /** Long keys fill a tail with fewer rows. */
    private static Row row(int number, int keyLength) {
        return Fixtures.row(RecordKey.of(SCOPE, number + "k".repeat(keyLength)).at(1), "Fact " + number);
    }

    @Test
    void everyKeyAndTwinIsFoundWhileTheFilterIsBuiltAndAfterwards(@TempDir Path folder) {
        EmbeddedBackend backend = Fixtures.open(folder.resolve("memory.db"));
        List<Row> old = IntStream.range(0, 110_000).mapToObj(i -> row(i, 1)).toList();
        for (int first = 0; first < old.size(); first += ROWS_PER_COMMIT) {
            add(backend, old.subList(first, first + ROWS_PER_COMMIT));
        }
        backend.close().then(backend.open(Fixtures.opening())).block();

        List<Row> previous = List.of();
        for (int round = 0; round < 8; round++) {
            List<Row> rows = IntStream.range(round * ROWS_PER_COMMIT, (round + 1) * ROWS_PER_COMMIT)
                    .mapToObj(i -> row(old.size() + i, 400))
                    .toList();
            add(backend, rows);
            assertFound(backend, old);
            assertFound(backend, previous);
            previous = rows;
        }
        backend.close().block();
    }

    private static void add(EmbeddedBackend backend, List<Row> rows) {
        Commit commit = Fixtures.commitOf(
                rows.stream().map(row -> new Commit.KeyChange(row.key(), null, false, List.of(), List.of(row))));
        assertThat(backend.commit(commit).block()).isInstanceOf(Committed.Applied.class);
    }

    private static void assertFound(EmbeddedBackend backend, List<Row> rows) {
        Lookup byKey = Lookup.forCommit();
        Lookup byContent = Lookup.forCommit();
        for (int i = 0; i < rows.size(); i += 100) {
            byKey.heads().add(rows.get(i).key());
            byContent.twins().add(Fingerprint.of(rows.get(i).record()));
        }
        assertThat(backend.read(byKey).block().rows()).hasSize(rows.size() / 100);
        assertThat(backend.read(byContent).block().rows()).hasSize(rows.size() / 100);
    }
}
