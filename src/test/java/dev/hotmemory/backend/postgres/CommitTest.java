package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.ALICE;
import static dev.hotmemory.backend.postgres.Fixture.adding;
import static dev.hotmemory.backend.postgres.Fixture.keys;
import static dev.hotmemory.backend.postgres.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import io.r2dbc.spi.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Commits that meet each other inside the server. */
@Timeout(60)
class CommitTest {
    private static final StateKey EPOCH = StateKey.ofStore("epoch");
    private static final Commit.Check NO_EPOCH = new Commit.Check(EPOCH, 0);

    @RegisterExtension
    final Fixture postgres = new Fixture();

    @Test
    void checksDoNotQueueBehindEachOtherAndAnErasureWaitsForThem() {
        Backend backend = postgres.open();
        Connection open = postgres.begin(adding(List.of(row(ALICE, "slow", "x")), NO_EPOCH));
        assertThat(backend.commit(adding(List.of(row(ALICE, "quick", "x")), NO_EPOCH))
                        .block())
                .isEqualTo(new Committed.Applied(0));

        var erasure = backend.commit(new Commit(
                        List.of(ALICE), List.of(), List.of(new Commit.Put(new State(EPOCH, 1, ""), 0)), null))
                .toFuture();
        awaitWaiters(1);
        var late = backend.commit(adding(List.of(row(ALICE, "late", "x")), NO_EPOCH))
                .toFuture();
        awaitWaiters(2);
        Mono.from(open.commitTransaction()).block();

        assertThat(erasure.join()).isEqualTo(new Committed.Applied(2));
        assertThat(late.join()).isEqualTo(new Committed.Conflict(Set.of(EPOCH)));
        assertThat(keys(backend)).isEmpty();
    }

    @Test
    void raceForANewKeyNamesThatKeyAloneAndWritesNothing() {
        Backend backend = postgres.open();
        Connection open = postgres.begin(adding(List.of(row(ALICE, "b", "first"))));
        var loser = backend.commit(
                        adding(List.of(row(ALICE, "c", "x"), row(ALICE, "b", "second"), row(ALICE, "a", "x"))))
                .toFuture();
        awaitWaiters(1);
        Mono.from(open.commitTransaction()).block();

        assertThat(loser.join()).isEqualTo(new Committed.Conflict(Set.of(RecordKey.of(ALICE, "b"))));
        assertThat(keys(backend)).containsExactly("b");
    }

    @Test
    void commitOfManyStatementsIsAllOrNothing() {
        Backend backend = postgres.open();
        String large = "kiln ".repeat(200_000);
        List<Row> rows = IntStream.range(10, 21)
                .mapToObj(i -> row(ALICE, "k" + i, large, 1, i))
                .toList();
        assertThat(CommitPart.split(adding(rows))).hasSizeGreaterThan(1);
        backend.commit(adding("k20")).block();

        assertThat(backend.commit(adding(rows)).block())
                .isEqualTo(new Committed.Conflict(Set.of(RecordKey.of(ALICE, "k20"))));
        assertThat(keys(backend)).containsExactly("k20");
        assertThat(backend.commit(adding(rows.subList(0, 10))).block()).isEqualTo(new Committed.Applied(0));
        assertThat(keys(backend)).hasSize(11);
    }

    @Test
    void cancelledCallsLeakNoConnection() {
        Backend backend = postgres.open(postgres.at(TestServer.url()).poolSize(1));
        var random = new Random(1);
        Flux.range(0, 400)
                .flatMap(
                        i -> (i % 2 == 0
                                        ? backend.commit(adding("k" + i)).then()
                                        : backend.count(List.of(), Fixture.NOW).then())
                                .take(Duration.ofNanos(random.nextInt(3_000_000))),
                        4)
                .blockLast();
        assertThat(backend.commit(adding("last")).block()).isEqualTo(new Committed.Applied(0));
    }

    private void awaitWaiters(int count) {
        await().until(() -> postgres.sql(
                                "select pid from pg_stat_activity where wait_event_type = 'Lock' and query like '%SCHEMA%'")
                        .size()
                == count);
    }
}
