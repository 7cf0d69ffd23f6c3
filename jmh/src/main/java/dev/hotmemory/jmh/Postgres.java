package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.DoubleUnaryOperator;
import java.util.function.IntConsumer;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Puts and searches beside LangChain4j's PgVector store, on one throwaway server: {@code jmh/run postgres [puts|search]}.
 * The contenders take turns, so that a noisy moment falls on all of them. Each figure is a median, and puts are also given over all rounds,
 * with the pauses that a median hides.
 */
public final class Postgres {
    private static final int SCOPES = 200;
    private static final int IN_FLIGHT = 64;
    private static final int PUTS_PER_ROUND = 10_000;
    private static final int WARM_UP_ROUNDS = 10;
    private static final int ROUNDS = 15;

    private final Corpus corpus = new Corpus(384);
    private final String url;

    private Postgres(String url) {
        this.url = url;
    }

    public static void main(String[] args) throws Exception {
        String only = args.length == 0 ? "" : args[0];
        if (!List.of("", "puts", "search").contains(only)) {
            System.err.println("usage: jmh/run postgres [puts|search]");
            System.exit(2);
        }
        try (var server = new PostgresServer()) {
            var benchmark = new Postgres(server.url);
            if (!only.equals("search")) {
                benchmark.puts();
            }
            if (!only.equals("puts")) {
                benchmark.searches();
            }
        }
    }

    private void puts() throws IOException {
        Memory postgres = open(PostgresBackend.builder(url).schema("puts"), new CompositeMeterRegistry());
        Scheduler callers = Schedulers.fromExecutorService(Executors.newFixedThreadPool(IN_FLIGHT));
        try (var peer = new PgVectorPeer(url, "peer_puts", corpus);
                var folder = new Folder()) {
            Memory embedded = folder.open(corpus);
            double[][] seconds = seconds(
                    WARM_UP_ROUNDS,
                    ROUNDS,
                    round -> drafts(round)
                            .flatMap(
                                    draft -> Mono.fromRunnable(() -> peer.add(List.of(draft)))
                                            .subscribeOn(callers),
                                    IN_FLIGHT)
                            .blockLast(),
                    round -> drafts(round)
                            .flatMap(postgres.store()::put, IN_FLIGHT)
                            .blockLast(),
                    round -> drafts(round)
                            .flatMap(embedded.store()::put, IN_FLIGHT)
                            .blockLast());
            embedded.close().block();
            for (boolean median : List.of(false, true)) {
                System.out.println("Durable single puts of 384 dimensions, 64 in flight, "
                        + (median ? "in the median round" : "over all rounds"));
                print(
                        "%,10.0f /s",
                        s -> PUTS_PER_ROUND / s,
                        median ? medians(seconds) : means(seconds),
                        "hotmemory on Postgres",
                        "hotmemory embedded");
            }
        } finally {
            callers.dispose();
            postgres.close().block();
        }
    }

    private static Flux<Draft> drafts(int round) {
        return Corpus.drafts(round * PUTS_PER_ROUND, PUTS_PER_ROUND, SCOPES);
    }

    private void searches() throws SQLException {
        var meters = new SimpleMeterRegistry();
        Memory postgres = open(PostgresBackend.builder(url).schema("search"), meters);
        Memory uncached = open(PostgresBackend.builder(url).schema("search").cacheBytes(0), meters);
        try (var peer = new PgVectorPeer(url, "peer_search", corpus)) {
            Flux<Draft> drafts = Corpus.drafts(0, SCOPES * 1000, SCOPES);
            Mono.when(
                            postgres.store().putAll(drafts),
                            drafts.buffer(1000).doOnNext(peer::add).subscribeOn(Schedulers.boundedElastic()))
                    .block();
            peer.execute("vacuum analyze"); // Both stores' tables, as autovacuum would within a minute.
            peer.execute("checkpoint");
            // Each is far from the others in the round of scopes, so that none finds the processor's cache warm.
            double[][] seconds = seconds(
                    1200,
                    600,
                    n -> peer.nearest(scope(n), Corpus.question(n)),
                    n -> nearest(postgres, n),
                    n -> postgres.recall(scope(n + 50), Corpus.question(n)).block(),
                    n -> nearest(uncached, n + 100),
                    n -> uncached.recall(scope(n + 150), Corpus.question(n)).block());
            for (int n = 0; n < 20; n++) {
                Set<String> expected = Set.copyOf(peer.nearest(scope(n), Corpus.question(n)));
                if (!expected.equals(Set.copyOf(nearest(postgres, n)))
                        || !expected.equals(Set.copyOf(nearest(uncached, n)))) {
                    throw new IllegalStateException("The stores found different records");
                }
            }
            System.out.println("Top 10 in one scope of 1,000, among 200,000 written in turn");
            print(
                    "%10.2f ms",
                    s -> 1000 * s,
                    medians(seconds),
                    "hotmemory, VECTOR",
                    "hotmemory, default recall",
                    "no cache, VECTOR",
                    "no cache, default recall");
            Timer loads = meters.timer("hotmemory.postgres.cache.loads");
            System.out.printf(
                    Locale.ROOT,
                    "  %d indexes were loaded, in %.0f ms each, and take %.0f MB%n",
                    loads.count(),
                    loads.mean(TimeUnit.MILLISECONDS),
                    meters.get("hotmemory.postgres.cache.size").gauge().value() / 1e6);
        } finally {
            postgres.close().then(uncached.close()).block();
        }
    }

    private static List<String> nearest(Memory memory, int n) {
        return memory.store()
                .search(SearchQuery.of(Corpus.question(n), scope(n))
                        .withRanking(Ranking.VECTOR)
                        .withLimit(10))
                .map(hit -> hit.record().content())
                .collectList()
                .block();
    }

    private static Scope scope(int n) {
        return Corpus.scope(n * 37L % SCOPES);
    }

    private Memory open(PostgresBackend.Builder backend, MeterRegistry meters) {
        Memory memory = Memory.builder(backend.build())
                .embedder(corpus)
                .meterRegistry(meters)
                .build();
        memory.ready().block();
        return memory;
    }

    /** The times of each contender, after its warm-up. */
    private static double[][] seconds(int warmUps, int rounds, IntConsumer... contenders) {
        double[][] seconds = new double[contenders.length][warmUps + rounds];
        for (int round = 0; round < warmUps + rounds; round++) {
            for (int i = 0; i < contenders.length; i++) {
                long start = System.nanoTime();
                contenders[i].accept(round);
                seconds[i][round] = (System.nanoTime() - start) / 1e9;
            }
        }
        return Arrays.stream(seconds)
                .map(times -> Arrays.copyOfRange(times, warmUps, times.length))
                .toArray(double[][]::new);
    }

    private static double[] medians(double[][] seconds) {
        return Arrays.stream(seconds)
                .mapToDouble(times -> Arrays.stream(times).sorted().toArray()[times.length / 2])
                .toArray();
    }

    private static double[] means(double[][] seconds) {
        return Arrays.stream(seconds)
                .mapToDouble(times -> Arrays.stream(times).sum() / times.length)
                .toArray();
    }

    /** The first time is the peer's. */
    private static void print(String format, DoubleUnaryOperator figure, double[] seconds, String... ours) {
        for (int i = 0; i < seconds.length; i++) {
            String name = i == 0 ? "LangChain4j PgVector" : ours[i - 1];
            System.out.printf(
                    Locale.ROOT,
                    "  %-28s" + format + " %6.2fx%n",
                    name,
                    figure.applyAsDouble(seconds[i]),
                    seconds[0] / seconds[i]);
        }
    }
}
