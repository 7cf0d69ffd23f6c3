package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.ALICE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.crash.Chains;
import dev.hotmemory.crash.ChildJvm;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Several instances on one schema. */
@Timeout(120)
class ReplicasTest {
    private static final int WRITES_PER_JVM = 2500;

    @RegisterExtension
    final Fixture postgres = new Fixture();

    private final TestExtractor extractor = new TestExtractor();

    @Test
    void twoJvmsThatContendForTheSameKeysLoseNoRevision() throws Exception {
        Memory memory = replica();
        List<String> acknowledged = new ArrayList<>();
        try (var first = new ChildJvm(Contender.class, TestServer.url(), postgres.schema, "first");
                var second = new ChildJvm(Contender.class, TestServer.url(), postgres.schema, "second")) {
            first.awaitLine("ready");
            second.awaitLine("ready");
            first.closeInput();
            second.closeInput();
            acknowledged.addAll(first.finish());
            acknowledged.addAll(second.finish());
        }
        acknowledged.removeIf("ready"::equals);

        assertThat(Chains.receipts(memory.store(), ALICE).stream().sorted().toList())
                .hasSize(2 * WRITES_PER_JVM)
                .isEqualTo(acknowledged.stream().sorted().toList());
    }

    /** Starts to write when its input closes. */
    static final class Contender {
        private Contender() {}

        public static void main(String[] arguments) throws IOException {
            Memory memory = Memory.builder(PostgresBackend.builder(arguments[0])
                            .schema(arguments[1])
                            .build())
                    .embedder(new TestEmbedder())
                    .build();
            memory.ready().block();
            System.out.println("ready");
            System.in.readAllBytes();
            var random = new Random(arguments[2].hashCode());
            Flux.range(0, WRITES_PER_JVM)
                    .map(n -> Draft.of(ALICE, "key" + random.nextInt(50), Fact.of(arguments[2] + " " + n)))
                    .flatMap(
                            draft -> memory.store()
                                    .put(draft)
                                    .map(written -> Chains.receipt(
                                            written.id(), draft.fact().content())),
                            32)
                    .toIterable()
                    .forEach(System.out::println);
            memory.close().block();
        }
    }

    @Test
    void sameFactFromTwoInstancesAtOnceIsOneRevision() {
        List<Memory> replicas = List.of(replica(), replica());
        List<RecordId> ids = Flux.range(0, 40)
                .flatMap(n -> replicas.get(n % 2).remember(ALICE, Fact.of("The kiln fires on Mondays")))
                .map(Written::id)
                .collectList()
                .block();

        assertThat(ids).hasSize(40).containsOnly(ids.get(0));
        assertThat(Chains.receipts(replicas.get(0).store(), ALICE))
                .containsExactly(Chains.receipt(ids.get(0), "The kiln fires on Mondays"));
    }

    @Test
    void twoInstancesDoNotBothPayForOneWindow() {
        extractor.answer(extraction -> TestExtractor.noteEachPassage(extraction).delayElement(Duration.ofMillis(100)));
        List<Memory> replicas = List.of(replica(), replica());
        Flux.range(0, 20)
                .concatMap(n -> replicas.get(n % 2)
                        .capture(ALICE, Mono.just(Turn.of("chat" + n / 4, "t" + n, "Ana", "Turn " + n, Fixture.NOW))))
                .thenMany(Flux.fromIterable(replicas).flatMap(replica -> replica.extractPending(ALICE)))
                .blockLast();

        assertThat(extractor.calls).flatMap(Extraction::passages).hasSize(20).doesNotHaveDuplicates();
        assertThat(replicas.get(0)
                        .store()
                        .list(ALICE, Filter.knowledge())
                        .count()
                        .block())
                .isEqualTo(20);
    }

    @Test
    void turnsFromTwoInstancesGetPlacesOfTheirOwn() {
        List<Memory> replicas = List.of(replica(), replica());
        Flux.range(0, 60)
                .flatMap(
                        n -> replicas.get(n % 2)
                                .capture(ALICE, Mono.just(Turn.of("chat", "t" + n, "Ana", "Turn " + n, Fixture.NOW))),
                        6)
                .blockLast();

        assertThat(replicas.get(0).store().list(ALICE).collectList().block())
                .map(turn -> turn.place().orElseThrow().number())
                .containsExactlyInAnyOrderElementsOf(
                        LongStream.rangeClosed(1, 60).boxed().toList());
    }

    @Test
    void erasureOnOneInstanceStopsWorkBegunOnAnother() {
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().then(Mono.just(List.of(Fact.of("Ana has a kiln")))));
        Memory worker = replica();
        Memory eraser = replica();
        worker.capture(ALICE, Mono.just(Turn.of("chat", "1", "Ana", "I have a kiln", Fixture.NOW)))
                .blockLast();
        var extraction = worker.extractPending(ALICE).onErrorComplete().toFuture();
        await().until(() -> !extractor.calls.isEmpty());

        assertThat(eraser.erase(ALICE).block()).isEqualTo(1);
        assertThat(release.tryEmitEmpty()).isEqualTo(Sinks.EmitResult.OK);
        extraction.join();

        assertThat(postgres.sql(
                        "select id from SCHEMA.records union all select name from SCHEMA.states where tenant <> ''"))
                .isEmpty();
        assertThat(worker.remember(ALICE, Fact.of("A new start")).block().outcome())
                .isEqualTo(Written.Outcome.CREATED);
    }

    @Test
    void serverCrashLosesAndDoublesNoAcknowledgedWrite() throws IOException {
        Memory memory = postgres.memory(
                Memory.builder(postgres.at(TestServer.startedUrl()).build()));
        Queue<String> acknowledged = new ConcurrentLinkedQueue<>();
        Sinks.One<Boolean> stop = Sinks.one();
        var writing = Flux.range(0, Integer.MAX_VALUE)
                .takeUntilOther(stop.asMono())
                .flatMap(
                        n -> memory.store()
                                .put(Draft.of(ALICE, "key" + n % 30, Fact.of("Reading " + n)))
                                .doOnNext(written -> acknowledged.add(Chains.receipt(written.id(), "Reading " + n)))
                                .onErrorComplete(UnavailableException.class),
                        16)
                .then()
                .toFuture();
        for (int crash = 0; crash <= 2; crash++) {
            int before = acknowledged.size();
            await().atMost(Duration.ofSeconds(30)).until(() -> acknowledged.size() > before + 100);
            if (crash < 2) {
                TestServer.crash();
            }
        }
        assertThat(stop.tryEmitValue(true)).isEqualTo(Sinks.EmitResult.OK);
        writing.join();

        // What failed as unavailable is not there either.
        assertThat(Chains.receipts(memory.store(), ALICE).stream().sorted().toList())
                .isEqualTo(acknowledged.stream().sorted().toList());
    }

    private Memory replica() {
        MemoryBuilder settings = Memory.builder(TestServer.backend(postgres.schema))
                .embedder(new TestEmbedder())
                .extractor(extractor)
                .extraction(window -> window.withWindow(100, 100_000));
        return postgres.memory(settings);
    }
}
