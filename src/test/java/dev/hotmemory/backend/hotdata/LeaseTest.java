package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Each memory here has a backend of its own, and so stands for a process. */
class LeaseTest extends HotdataFixture {
    private static final Duration MARGIN = Duration.ofMillis(300);

    private static List<String> liveClaims() {
        return StandIn.sql(NAME, "SELECT id FROM " + Table.LEASE + " WHERE expires > " + System.currentTimeMillis());
    }

    private static void claim(String id, long ticket, long millis) {
        StandIn.sql(
                NAME,
                Sql.guardedInsert(Table.LEASE, List.of(List.of(id, ticket, System.currentTimeMillis() + millis))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"on", "racy", "off"})
    void writersOfOneKeyLoseNoRevision(String insert) {
        StandIn.configure("insert", insert);
        StandIn.configure("latency", "cloud");
        StandIn.configure("time_scale", 0.01);
        List<Memory> writers = Stream.generate(() -> open(builder()
                        .backoff(8, Duration.ofMillis(10), Duration.ofMillis(100))
                        .lease(Duration.ofSeconds(5), MARGIN, Duration.ofMillis(100))))
                .limit(3)
                .toList();

        Map<Long, String> acknowledged = Flux.range(0, writers.size())
                .flatMap(writer -> Flux.range(0, 4)
                        .map(i -> writer + " wrote " + i)
                        .concatMap(content -> put(writers.get(writer), "k", content)
                                .map(written -> Map.entry(written.id().revision(), content))))
                .collectMap(Map.Entry::getKey, Map.Entry::getValue, TreeMap::new)
                .block();

        assertThat(history(writers.get(0), "k")).hasSize(12).containsExactlyElementsOf(acknowledged.values());
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void aBusyWriterHandsOver() {
        Memory busy = open(builder().lease(Duration.ofSeconds(10), MARGIN, Duration.ofMinutes(5)));
        Memory waiting = open();
        put(busy, "first", "Busy").block();

        Flux<Written> forever = Flux.range(0, Integer.MAX_VALUE).concatMap(i -> put(busy, "k" + i, "Busy"));
        forever.takeUntilOther(put(waiting, "other", "Waited")).blockLast(Duration.ofSeconds(30));

        assertThat(history(busy, "other")).containsExactly("Waited");
    }

    @Test
    void isGivenUpWhenIdleAndOnClose() {
        put(open(), "k", "One").block();
        await().atMost(Duration.ofSeconds(5)).until(() -> liveClaims().isEmpty());

        Memory memory = openHoldingTheLease();
        assertThat(liveClaims()).hasSize(1);
        memory.close().block();
        await().atMost(Duration.ofSeconds(5)).until(() -> liveClaims().isEmpty());
    }

    @Test
    void aDeadWritersClaimIsWaitedOut() {
        open().close().block();
        Memory memory = open();
        claim("dead", 0, 1000);

        put(memory, "k", "One").block();

        assertThat(liveClaims()).doesNotContain("dead");
    }

    @Test
    void aWriterThatNeverGetsTheLeaseIsOverloaded() {
        open().close().block();
        Memory memory = open(builder().patience(Duration.ofMillis(300)));
        claim("holder", 7, 60_000);

        assertThatThrownBy(() -> put(memory, "k", "One").block()).isInstanceOf(OverloadedException.class);

        assertThat(ids(Table.MEMORY)).isEmpty();
        await().atMost(Duration.ofSeconds(5)).until(() -> liveClaims().equals(List.of("holder")));
    }

    @Test
    void isRenewedThroughALongWrite() {
        open().close().block();
        Memory memory = open(builder().lease(Duration.ofMillis(1500), Duration.ofMillis(700), Duration.ZERO));
        StandIn.fault("kind", "insert", "contains", "INTO " + Table.MEMORY, "action", "delay", "seconds", 2.5);

        assertThat(put(memory, "k", "One").block().outcome()).isEqualTo(Written.Outcome.CREATED);
    }

    @Test
    void aColdStartThatUsesUpMostOfAClaimIsSurvived() {
        open().close().block();
        Memory memory = open(builder().lease(Duration.ofMillis(1500), Duration.ofMillis(500), Duration.ZERO));
        StandIn.fault("kind", "insert", "action", "delay", "seconds", 1.1);

        assertThat(put(memory, "k", "One").block().outcome()).isEqualTo(Written.Outcome.CREATED);
    }

    @Test
    void aWriteThatOutlastsItIsNotAcknowledged() {
        open().close().block();
        Memory memory = open(builder().lease(Duration.ofSeconds(1), MARGIN, Duration.ofMinutes(5)));
        StandIn.fault("kind", "load", "contains", Table.LEASE.name(), "count", 100_000);
        StandIn.fault("kind", "insert", "contains", "INTO " + Table.MEMORY, "action", "delay", "seconds", 1.5);

        assertThatThrownBy(() -> put(memory, "k", "One").block()).isInstanceOf(OutcomeUnknownException.class);

        StandIn.clearFaults();
        put(memory, "k", "One").block();
        assertThat(history(memory, "k")).containsExactly("One");
    }

    @Test
    void aSnapshotFromBeforeAnotherWritersTurnIsReadAgain() {
        Memory slow = open(builder().lease(Duration.ofSeconds(10), MARGIN, Duration.ofMillis(50)));
        Memory quick = memory(builder(), new TestEmbedder());
        var once = new AtomicBoolean();
        embedder.before(texts -> once.getAndSet(true) ? Mono.empty() : put(quick, "k", "Quick"));

        put(slow, "k", "Slow").block();

        assertThat(history(slow, "k")).containsExactly("Quick", "Slow");
    }

    @Test
    void ofTwoCommitsOnOneSnapshotOneLoses() {
        HotdataBackend backend = builder().build();
        backend.open(new Opening(null, meters)).block();
        StateKey key = StateKey.of(SCOPE, "n");
        Lookup lookup = Lookup.forCommit();
        lookup.states().add(key);
        Object basis = backend.read(lookup).block().basis();

        List<Committed> outcomes = Flux.just(1L, 2L)
                .flatMap(version -> backend.commit(new Commit(
                        List.of(), List.of(), List.of(new Commit.Put(new State(key, version, "v"), 0)), basis)))
                .collectList()
                .block();

        assertThat(outcomes).containsExactlyInAnyOrder(new Committed.Applied(0), new Committed.Conflict(Set.of(key)));
        backend.close().block();
    }

    @Test
    void oldClaimsArePurged() {
        Memory memory = open();
        IntStream.range(0, 40).forEach(i -> claim("old" + i, 0, -3_600_000));

        put(memory, "k", "One").then(memory.close()).block();

        assertThat(ids(Table.LEASE)).noneMatch(id -> id.startsWith("old"));
    }
}
