package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.ALICE;
import static dev.hotmemory.backend.postgres.Fixture.adding;
import static dev.hotmemory.backend.postgres.Fixture.row;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.r2dbc.spi.Connection;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/** An instance that has an index of a scope, while another one writes to it. */
@Timeout(60)
class CacheTest {
    private static final Scope STUDIO = ALICE.child("studio");

    @RegisterExtension
    final Fixture postgres = new Fixture();

    @Test
    void indexFollowsAnotherInstanceThroughPutsRevisionsDeletesAndErasures() {
        Backend reader = postgres.open();
        Memory writer = writer();
        put(writer, ALICE, "a", "kiln one");
        put(writer, STUDIO, "b", "kiln two");
        load(reader, ALICE);
        load(reader, STUDIO);
        double uncached = uncached();

        put(writer, ALICE, "a", "kiln three");
        put(writer, STUDIO, "c", "kiln four");
        assertThat(found(reader, ALICE)).containsExactlyInAnyOrder("kiln two", "kiln three", "kiln four");

        writer.store()
                .delete(STUDIO, "b")
                .then(writer.store().delete(ALICE, "a"))
                .block();
        put(writer, ALICE, "a", "kiln five");
        assertThat(found(reader, ALICE)).containsExactlyInAnyOrder("kiln four", "kiln five");
        assertThat(found(reader, STUDIO)).containsExactly("kiln four");

        writer.erase(ALICE.tenant()).block();
        assertThat(found(reader, ALICE)).isEmpty();
        assertThat(found(reader, STUDIO)).isEmpty();
        assertThat(uncached()).isEqualTo(uncached);
    }

    @ParameterizedTest(name = "begun before the load: {0}")
    @ValueSource(booleans = {false, true})
    void commitThatLandsAfterALaterOneIsNotMissed(boolean beforeTheLoad) {
        Backend backend = postgres.open();
        if (!beforeTheLoad) {
            load(backend, ALICE);
        }
        Connection slow = postgres.begin(adding(List.of(row(ALICE, "slow", "slow kiln"))));
        backend.commit(adding(List.of(row(ALICE, "quick", "quick kiln")))).block();
        load(backend, ALICE);
        assertThat(found(backend, ALICE)).containsExactly("quick kiln");

        Mono.from(slow.commitTransaction()).block();

        assertThat(found(backend, ALICE)).containsExactlyInAnyOrder("slow kiln", "quick kiln");
    }

    @Test
    void concurrentSearchesEachSeeEveryWriteThatWasAcknowledgedBefore() {
        Backend reader = postgres.open();
        Memory writer = writer();
        load(reader, ALICE);
        double uncached = uncached();

        Flux.range(0, 6)
                .flatMap(thread -> Mono.fromRunnable(() -> {
                            for (int round = 0; round < 40; round++) {
                                String own = "kiln " + thread + " ";
                                List<String> expected = round % 4 == 3 ? List.of() : List.of(own + round);
                                expected.forEach(content -> put(writer, ALICE, "k" + thread, content));
                                if (expected.isEmpty()) {
                                    writer.store().delete(ALICE, "k" + thread).block();
                                }
                                assertThat(found(reader, ALICE))
                                        .filteredOn(content -> content.startsWith(own))
                                        .isEqualTo(expected);
                            }
                        })
                        .subscribeOn(Schedulers.boundedElastic()))
                .blockLast();

        assertThat(uncached()).isEqualTo(uncached);
    }

    @Test
    void indexThatIsFarBehindOrOfAnotherTableIsBuiltAnew() {
        Backend backend = postgres.open(postgres.at(TestServer.url()).cacheBytes(1 << 20));
        load(backend, ALICE);

        backend.commit(adding(List.of(row(ALICE, "long", "kiln ".repeat(40_000)))))
                .block();
        assertThat(found(backend, ALICE)).hasSize(1);
        load(backend, ALICE);
        postgres.sql("truncate SCHEMA.records");
        assertThat(found(backend, ALICE)).isEmpty();
        load(backend, ALICE);

        assertThat(postgres.loads()).isEqualTo(3);
    }

    @Test
    void rowsFromADumpOfABusierServerAreFoundAndHideNoLaterOne() {
        Backend backend = postgres.open();
        backend.commit(adding(List.of(row(ALICE, "old", "old kiln")))).block();
        postgres.sql("update SCHEMA.records set written = written + 1000000000");
        load(backend, ALICE);

        backend.commit(adding(List.of(row(ALICE, "new", "new kiln")))).block();

        assertThat(found(backend, ALICE)).containsExactlyInAnyOrder("old kiln", "new kiln");
    }

    @Test
    void oneSearchLoadsNothingAndAScopeLargerThanTheCacheIsTriedOnce() {
        Backend backend = postgres.open(postgres.at(TestServer.url()).cacheBytes(20_000));
        backend.commit(adding(IntStream.range(0, 40)
                        .mapToObj(i -> row(ALICE, "k" + i, "kiln"))
                        .toList()))
                .block();
        IntStream.range(0, 20).forEach(i -> found(backend, Scope.of("once", "user" + i)));
        assertThat(postgres.loads()).isZero();

        await().until(() -> found(backend, ALICE).size() == 40 && postgres.loads() == 1);
        IntStream.range(0, 20).forEach(i -> assertThat(found(backend, ALICE)).hasSize(40));

        assertThat(postgres.loads()).isEqualTo(1);
        assertThat(postgres.meters.get("hotmemory.postgres.cache.size").gauge().value())
                .isZero();
    }

    @Test
    void cachedSearchIsOneRoundTrip() throws IOException {
        try (var link = new FaultyLink()) {
            Backend backend = postgres.open(postgres.at(link.url()).poolSize(1));
            load(backend, ALICE);
            backend.commit(adding("k")).block();
            int before = link.roundTrips();

            assertThat(found(backend, ALICE)).hasSize(1);

            assertThat(link.roundTrips() - before).isEqualTo(1);
        }
    }

    @ParameterizedTest(name = "analyzed: {0}")
    @ValueSource(booleans = {false, true})
    void askingForChangesFetchesNoRowThatIsUnchanged(boolean analyzed) {
        Backend backend = postgres.open();
        backend.commit(adding(IntStream.range(0, 2000)
                        .mapToObj(i -> row(ALICE, "k" + i, "kiln"))
                        .toList()))
                .block();
        postgres.sql("alter table SCHEMA.records set (autovacuum_enabled = off)"
                + (analyzed ? "; analyze SCHEMA.records" : ""));
        String ask = "select SCHEMA.changes_since('{\"bytes\": 1000000, \"mirrors\": [%s]}')::text";
        var mirror = new Mirror(new Extent(ALICE, false));
        mirror.startAt(Json.MAPPER.readTree(
                postgres.sql(ask.formatted(mirror.request())).get(0)));
        backend.commit(adding("new")).block();

        List<String> answers = postgres.sql(
                ask.formatted(mirror.request())
                        + "; select idx_tup_fetch + seq_tup_read from pg_stat_xact_user_tables where relid = 'SCHEMA.records'::regclass");

        assertThat(answers.get(0)).contains("The kiln is hot");
        assertThat(Long.parseLong(answers.get(1))).isBetween(1L, 10L);
    }

    private Memory writer() {
        return postgres.memory(Memory.builder(TestServer.backend(postgres.schema)));
    }

    private static void put(Memory memory, Scope scope, String key, String content) {
        memory.store().put(Draft.of(scope, key, Fact.of(content))).block();
    }

    /** Searches until the scope's index answers. */
    private void load(Backend backend, Scope scope) {
        await().pollInterval(Duration.ofMillis(5)).until(() -> {
            double before = uncached();
            found(backend, scope);
            return uncached() == before;
        });
    }

    private double uncached() {
        return postgres.meters.counter("hotmemory.postgres.uncached.searches").count();
    }

    private static List<String> found(Backend backend, Scope scope) {
        var selection = new Selection(List.of(scope), Filter.any(), Fixture.NOW, null);
        return backend
                .search(Ranker.search(selection, Ranking.TEXT, "kiln", null, 50, true, List.of()))
                .block()
                .knowledge()
                .candidates()
                .stream()
                .map(found -> found.record().content())
                .toList();
    }
}
