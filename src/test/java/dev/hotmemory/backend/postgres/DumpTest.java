package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.ALICE;
import static dev.hotmemory.backend.postgres.Fixture.NOW;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.crash.Chains;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.Store;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneOffset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Opens a database that version 0.1.0 wrote. If this fails, the change needs a migration; the dump stays as it is.
 *
 * <p>For a dump of a later version, run {@link #main} on the URL of an empty database, and then {@code pg_dump --inserts
 * --no-owner --no-comments --schema hotmemory}.
 */
@Timeout(60)
class DumpTest {
    private static final Turn TURN = Turn.of("chat", "1", "Ana", "We glaze on Fridays", NOW);
    private static final String RUNBOOK = "# Runbook\n\nOpen the damper before firing.";

    @RegisterExtension
    final Fixture postgres = new Fixture();

    private final TestEmbedder embedder = new TestEmbedder("dump", 8);
    private final TestExtractor extractor = new TestExtractor();

    public static void main(String[] arguments) {
        Memory memory = new DumpTest().settings(arguments[0]).build();
        memory.store()
                .putAll(Flux.just(
                        Draft.of(ALICE, "desk", Fact.of("The desk is on floor 2")),
                        Draft.of(
                                ALICE,
                                "desk",
                                Fact.of("The desk is on floor 3")
                                        .withTags("office")
                                        .withCues("Where do I sit?")
                                        .withPayload(Map.of("floor", 3)))))
                .thenMany(memory.capture(ALICE, Mono.just(TURN)))
                .then(memory.extractPending(ALICE))
                .then(memory.load(ALICE, "runbook.md", RUNBOOK))
                .then(memory.close())
                .block();
    }

    private MemoryBuilder settings(String url) {
        extractor.answer(TestExtractor::noteEachPassage);
        return Memory.builder(PostgresBackend.at(url))
                .embedder(embedder)
                .extractor(extractor)
                .clock(Clock.fixed(NOW, ZoneOffset.UTC));
    }

    @Test
    void databaseOfTheFirstVersionIsReadSearchedAndWritten() throws IOException {
        String url = postgres.newDatabase("");
        String dump = Files.readString(Path.of("src/test/resources/postgres-0.1.0.sql"));
        TestServer.sql(
                url, "create extension vector; " + dump.replaceAll("(?m)^\\\\.*$", "")); // without psql's commands
        Memory memory = postgres.memory(settings(url));
        Store store = memory.store();

        assertThat(Chains.wholeHistory(store, ALICE, "desk"))
                .map(MemoryRecord::content)
                .containsExactly("The desk is on floor 2", "The desk is on floor 3");
        assertThat(store.get(ALICE, "desk").block().payload()).isEqualTo(Map.of("floor", 3));
        for (Ranking ranking : Ranking.values()) {
            assertThat(memory.recall(RecallQuery.of("The desk is on floor 3", ALICE)
                                    .withRanking(ranking))
                            .block()
                            .records())
                    .filteredOn(record -> !record.isEpisode())
                    .first()
                    .extracting(MemoryRecord::id)
                    .isEqualTo(RecordId.of(ALICE, "desk", 2));
        }

        // What is stored is recognised, so nothing is paid for again.
        assertThat(memory.remember(ALICE, Fact.of("the desk is on floor 3"))
                        .block()
                        .id())
                .isEqualTo(RecordId.of(ALICE, "desk", 2));
        assertThat(memory.capture(ALICE, Mono.just(TURN)).blockLast().outcome()).isEqualTo(Written.Outcome.UNCHANGED);
        assertThat(memory.extractPending(ALICE).block()).isEmpty();
        assertThat(memory.load(ALICE, "runbook.md", RUNBOOK).block().count(Loaded.Outcome.UNCHANGED))
                .isEqualTo(1);
        assertThat(extractor.calls).isEmpty();
        assertThat(embedder.calls).isEmpty();

        assertThat(memory.load(ALICE, "runbook.md", "").block().retired()).hasSize(1);
        assertThat(memory.supersede(ALICE, "desk", Fact.of("The desk is on floor 4"))
                        .block()
                        .id()
                        .revision())
                .isEqualTo(3);
    }
}
