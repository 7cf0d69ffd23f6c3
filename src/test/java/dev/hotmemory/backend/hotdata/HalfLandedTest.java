package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.Memory;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.Exceptions;
import reactor.core.publisher.Mono;

class HalfLandedTest extends HotdataFixture {
    private Memory memory;

    @BeforeEach
    void holdTheLease() {
        memory = openHoldingTheLease();
    }

    /** Every INSERT and load into the table fails until the write has. */
    private static void failWhileBroken(Table table, Mono<?> write) {
        StandIn.fault("kind", "insert", "contains", "INTO " + table, "count", 1000);
        StandIn.fault("kind", "load", "contains", table.name(), "count", 1000);
        assertThatThrownBy(write::block).isInstanceOf(OutcomeUnknownException.class);
        StandIn.clearFaults();
    }

    @AfterEach
    void pythonReadsIt() {
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void aRetryRepairsAMissingCueRow() {
        failWhileBroken(Table.CUE, put(memory, "k", "One"));

        put(memory, "k", "One").block();

        assertThat(history(memory, "k")).containsExactly("One");
        assertThat(cueVector("k", 1)).contains(embedder.vector("Why One?"));
    }

    @Test
    void anOrphanCueRowLendsItsVectorToNoOtherRecord() {
        failWhileBroken(
                Table.MEMORY,
                Mono.whenDelayError(put(memory, "cued", "One"), put(memory, "bare", "One"))
                        .onErrorMap(error -> Exceptions.unwrapMultiple(error).get(0)));
        assertThat(cueVector("cued", 1)).isPresent();

        put(memory, "cued", "Two").block();
        memory.store().put(Draft.of(SCOPE, "bare", Fact.of("Two"))).block();

        assertThat(cueVector("cued", 1)).contains(embedder.vector("Why Two?"));
        assertThat(cueVector("bare", 1)).isEmpty();
    }

    @Test
    void noRecordTakesAnOrphansIdBeforeTheOrphanIsGone() {
        failWhileBroken(Table.MEMORY, put(memory, "k", "One"));
        failWhileBroken(Table.CUE, put(memory, "k", "Two"));
        assertThat(history(memory, "k")).isEmpty();

        put(memory, "k", "Two").block();
        assertThat(cueVector("k", 1)).contains(embedder.vector("Why Two?"));
    }

    @Test
    void aSupersededRevisionNeverLandsWithoutItsCueRow() {
        failWhileBroken(Table.CUE, put(memory, "k", "One"));
        failWhileBroken(Table.CUE, put(memory, "k", "Two"));

        put(memory, "k", "Two").block();

        assertThat(history(memory, "k")).containsExactly("One", "Two");
    }

    @Test
    void aSweepRemovesOrphansThatNobodyRetried() {
        failWhileBroken(Table.MEMORY, put(memory, "k", "One"));

        memory.store().sweep().blockLast();

        assertThat(cueVector("k", 1)).isEmpty();
        assertThat(cueVector("first", 1)).isPresent();
    }

    @Test
    void aRetryCompletesADeleteWhereverItStopped() {
        for (Table broken : List.of(Table.CUE, Table.MEMORY)) {
            put(memory, "k", "One").then(put(memory, "k", "Two")).block();
            failWhileBroken(broken, memory.store().delete(SCOPE, "k"));

            memory.store().delete(SCOPE, "k").block();

            assertThat(ids(Table.MEMORY)).isEqualTo(ids(Table.CUE)).hasSize(1);
        }
    }

    @Test
    void aRetryCompletesAnErasureWhereverItStopped() {
        for (Table broken : List.of(Table.CUE, Table.STATE, Table.MEMORY, Table.EPISODE)) {
            put(memory, "k", "One").block();
            memory.capture(SCOPE, Mono.just(Turn.of("c", "t", "Ana", "Hello", Instant.EPOCH)))
                    .blockLast();
            failWhileBroken(broken, memory.erase(SCOPE));

            memory.erase(SCOPE).block();

            assertThat(Table.ALL.stream().flatMap(table -> ids(table).stream())).noneMatch(id -> id.startsWith("acme"));
        }
    }

    @Test
    void aRetryCompletesADocumentWhereverItStopped() {
        Memory extracting = Memory.builder(builder().build())
                .embedder(embedder)
                .extractor(extraction ->
                        Mono.just(List.of(cued("Noted " + extraction.text().strip()))))
                .build();
        memory.close().block();
        for (Table broken : List.of(Table.CUE, Table.MEMORY, Table.EPISODE, Table.STATE)) {
            Scope scope = SCOPE.child(broken.name());
            for (String text : List.of("First", "Second")) {
                Mono<?> load = extracting.load(scope, "notes", text);
                failWhileBroken(broken, load);

                load.block();

                assertThat(extracting
                                .store()
                                .list(scope)
                                .map(MemoryRecord::content)
                                .toIterable())
                        .as("with %s broken", broken)
                        .containsExactlyInAnyOrder(text, "Noted " + text);
            }
        }
        extracting.close().block();
    }

    @Test
    void aLockThatOutlastsThePatienceIsAnOverloadOnlyIfNothingLanded() {
        memory.close().block();
        memory = open(builder().patience(Duration.ofMillis(400)));
        StandIn.fault("kind", "insert", "contains", "INTO " + Table.MEMORY, "status", 409, "count", 100_000);

        assertThatThrownBy(() -> memory.remember(SCOPE, Fact.of("No cues")).block())
                .isInstanceOf(OverloadedException.class);
        assertThatThrownBy(() -> put(memory, "k", "One").block()).isInstanceOf(OutcomeUnknownException.class);

        StandIn.clearFaults();
        put(memory, "k", "One").block();
    }

    @Test
    void anInsertThatIsStillRunningIsNotDoubled() {
        memory.close().block();
        memory = open(builder()
                .timeout(Duration.ofSeconds(1))
                .lease(Duration.ofSeconds(20), Duration.ofSeconds(5), Duration.ZERO));
        StandIn.configure("insert", "racy");
        StandIn.fault("kind", "insert", "contains", "INTO " + Table.MEMORY, "action", "hold", "seconds", 1.5);
        StandIn.takeRequests();

        put(memory, "k", "One").block();

        assertThat(StandIn.takeRequests()).doesNotContainKey("upload_put");
        assertThat(history(memory, "k")).containsExactly("One");
    }
}
