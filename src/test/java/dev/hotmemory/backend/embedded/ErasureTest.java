package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static dev.hotmemory.backend.embedded.Fixtures.adding;
import static dev.hotmemory.backend.embedded.Fixtures.bytesIn;
import static dev.hotmemory.backend.embedded.Fixtures.commitOf;
import static dev.hotmemory.backend.embedded.Fixtures.list;
import static dev.hotmemory.backend.embedded.Fixtures.open;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(60)
class ErasureTest {
    static final Scope SECRET = Scope.of("acme", "SECRET-label");

    @TempDir
    Path folder;

    private EmbeddedBackend backend;

    /** Mixes the secret rows among others, and revises both so that SQLite moves them between pages. */
    @BeforeEach
    void fill() throws IOException {
        backend = open(folder.resolve("memory.db"));
        for (int first = 0; first < 600; first += 20) {
            backend.commit(adding(SECRET.child("below"), first, 20, "SECRET-text"))
                    .then(backend.commit(adding(SCOPE, first, 20, "tea")))
                    .block();
        }
        for (int round = 0; round < 3; round++) {
            List<MemoryRecord> heads = new ArrayList<>(list(backend, Scope.of("acme")));
            Collections.shuffle(heads, new Random(round));
            backend.compact()
                    .then(backend.commit(commitOf(
                            heads.stream().limit(500).map(head -> Fixtures.revise(head, head.content() + " again")))))
                    .block();
        }
        var state = new State(StateKey.of(SECRET, "SECRET-name"), 1, "SECRET-value");
        backend.commit(new Commit(List.of(), List.of(), List.of(new Commit.Put(state, 0)), null))
                .block();
        assertThat(isOnDisk("SECRET-text") && isOnDisk("SECRET-name")).isTrue();
    }

    @AfterEach
    void close() {
        backend.close().block();
    }

    @Test
    void noByteIsLeftAfterACompaction() throws IOException {
        backend.commit(Fixtures.erase(SECRET)).then(backend.compact()).block();
        assertThat(isOnDisk("SECRET")).isFalse();
        assertThat(list(backend, SCOPE)).hasSize(600);
    }

    @Test
    void noByteIsLeftAfterAClose() throws IOException {
        backend.commit(Fixtures.erase(SECRET)).then(backend.close()).block();
        assertThat(isOnDisk("SECRET")).isFalse();
    }

    @Test
    void theNextProcessFinishesTheErasureOfOneThatDied() throws IOException {
        backend.close().block();
        try (var other = new OtherProcess("erase", folder.resolve("memory.db"))) {
            assertThat(other.nextLine()).isEqualTo("done");
        }
        assertThat(isOnDisk("SECRET")).isTrue();

        backend.open(Fixtures.opening()).then(backend.compact()).block();
        assertThat(isOnDisk("SECRET")).isFalse();
    }

    @Test
    void aDeletedKeyIsOverwritten() throws IOException {
        var key = RecordKey.of(SCOPE, "DOOMED-key");
        Row row = Fixtures.row(key.at(1), "DOOMED-text");
        backend.commit(commitOf(Stream.of(new Commit.KeyChange(key, null, false, List.of(), List.of(row)))))
                .then(backend.compact())
                .block();
        assertThat(isOnDisk("DOOMED")).isTrue();

        backend.commit(commitOf(Stream.of(new Commit.KeyChange(key, row.record(), true, List.of(), List.of()))))
                .then(backend.compact())
                .block();
        assertThat(isOnDisk("DOOMED")).isFalse();
    }

    private boolean isOnDisk(String text) throws IOException {
        return bytesIn(folder).contains(text);
    }
}
