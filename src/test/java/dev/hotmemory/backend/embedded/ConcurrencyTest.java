package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static dev.hotmemory.backend.embedded.Fixtures.adding;
import static dev.hotmemory.backend.embedded.Fixtures.commitOf;
import static dev.hotmemory.backend.embedded.Fixtures.list;
import static dev.hotmemory.backend.embedded.Fixtures.search;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.value.MemoryRecord;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(60)
class ConcurrencyTest {
    @TempDir
    Path folder;

    private EmbeddedBackend backend;

    @BeforeEach
    void open() {
        backend = Fixtures.open(folder.resolve("memory.db"));
    }

    @AfterEach
    void close() {
        backend.close().block();
    }

    @Test
    void readsAndSearchesAnswerWhileACommitIsStuck() {
        backend.commit(adding(SCOPE, 0, 5, "tea")).block();
        CompletableFuture<Committed> stuck;
        try (Sql obstacle = Sql.connect(folder.resolve("memory.db").toString())) {
            obstacle.run("BEGIN IMMEDIATE");
            stuck = backend.commit(adding(SCOPE, 5, 5, "tea")).toFuture();

            assertThat(search(backend, SCOPE).size()).isEqualTo(5);
            assertThat(list(backend, SCOPE)).hasSize(5);
            assertThat(stuck).isNotDone();
        }
        assertThat(stuck.join()).isEqualTo(new Committed.Applied(0));
        assertThat(search(backend, SCOPE).size()).isEqualTo(10);
    }

    @Test
    void ofCommitsThatShareATransactionAndAKeyOnlyOneWins() {
        List<Committed> outcomes = Flux.range(0, 400)
                .flatMap(i -> backend.commit(adding(SCOPE, i / 4, 1, "tea")).subscribeOn(Schedulers.parallel()))
                .collectList()
                .block();

        assertThat(outcomes).filteredOn(Committed.Applied.class::isInstance).hasSize(100);
        assertThat(list(backend, SCOPE)).hasSize(100);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aKeyThatWasCreatedSinceTheReadIsAConflict(boolean settled) {
        Lookup lookup = Lookup.forCommit();
        lookup.heads().add(RecordKey.of(SCOPE, "k0"));
        Object basis = backend.read(lookup).block().basis();
        backend.commit(adding(SCOPE, 0, 2, "first"))
                .then(settled ? backend.compact() : Mono.empty())
                .block();

        var late = new Commit(List.of(), adding(SCOPE, 0, 3, "second").keys(), List.of(), basis);

        assertThat(backend.commit(late).block())
                .isEqualTo(new Committed.Conflict(Set.of(RecordKey.of(SCOPE, "k0"), RecordKey.of(SCOPE, "k1"))));
    }

    @Test
    void readersSeeWholeCommitsAndEveryCompletedOneWhileEntriesSettle() {
        int keys = 40;
        backend.commit(adding(SCOPE, 0, keys, "tea")).block();
        search(backend, SCOPE);
        var completed = new AtomicLong(1);
        CompletableFuture<Void> writing = CompletableFuture.runAsync(() -> {
            while (completed.get() < 150) {
                backend.commit(commitOf(list(backend, SCOPE).stream().map(head -> Fixtures.revise(head, "tea"))))
                        .block();
                if (completed.incrementAndGet() % 3 == 0) {
                    backend.compact().block();
                }
            }
        });
        Lookup heads = Lookup.forReading();
        list(backend, SCOPE).forEach(record -> heads.heads().add(RecordKey.of(record.id())));

        while (!writing.isDone()) {
            long least = completed.get();
            for (List<Long> revisions : List.of(
                    backend.read(heads)
                            .block()
                            .records()
                            .map(MemoryRecord::revision)
                            .toList(),
                    search(backend, SCOPE).candidates().stream()
                            .map(found -> found.id().revision())
                            .toList())) {
                assertThat(revisions).hasSize(keys).containsOnly(revisions.get(0));
                assertThat(revisions.get(0)).isGreaterThanOrEqualTo(least);
            }
        }
        writing.join();
    }

    @Test
    void anIndexMissesNoCommitThatLandsWhileItLoads() {
        backend.commit(adding(SCOPE, 0, 12_000, "coffee")).block();
        Iterator<MemoryRecord> heads = list(backend, SCOPE).iterator();

        CompletableFuture<Pool> cold = CompletableFuture.supplyAsync(() -> search(backend, SCOPE));
        int revised = 0;
        for (; !cold.isDone() && heads.hasNext(); revised++) {
            backend.commit(commitOf(Stream.of(Fixtures.revise(heads.next(), "tea"))))
                    .block();
        }

        assertThat(cold.join().size()).isEqualTo(12_000);
        assertThat(search(backend, SCOPE).size()).isEqualTo(12_000);
        assertThat(search(backend, SCOPE).documentFrequencies()).containsExactly(revised);
    }

    @Test
    void closingFinishesAcceptedCommitsAndEndsItsThreads() {
        Set<Thread> others = threads();
        EmbeddedBackend second = Fixtures.open(folder.resolve("second.db"));
        assertThat(threads()).hasSizeGreaterThan(0).allMatch(Thread::isDaemon);
        List<CompletableFuture<Committed>> accepted = IntStream.range(0, 50)
                .mapToObj(i -> second.commit(adding(SCOPE, i, 1, "tea")).toFuture())
                .toList();

        second.close().block();

        assertThat(accepted).map(CompletableFuture::join).containsOnly(new Committed.Applied(0));
        StepVerifier.create(second.read(Lookup.forReading())).verifyError(ClosedException.class);
        await().until(() -> others.containsAll(threads()));
    }

    private static Set<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("hotmemory-embedded"))
                .collect(Collectors.toSet());
    }
}
