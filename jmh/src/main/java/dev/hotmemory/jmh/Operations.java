package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.Store;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Times each public operation on one store, to find the worst: {@code jmh/run operations embedded|postgres|hotdata RECORDS
 * [SCOPE_SIZE] [DIMENSIONS]}. It prints the first call, which is cold, and the median of later ones. On Hotdata's
 * stand-in, what counts is the requests and bytes of a call.
 */
public final class Operations {
    private static final int MOST_CALLS = 200;
    private static final long NANOS_AN_OPERATION = 400_000_000;

    private final MeterRegistry meters = new SimpleMeterRegistry();
    private final Memory memory;
    private final int records;
    private final int scopes;

    private Operations(Backend backend, int records, int scopeSize, int dimensions) {
        this.memory = Memory.builder(backend)
                .embedder(new Corpus(dimensions))
                .extractor(extraction ->
                        Mono.just(List.of(Fact.of(Corpus.text(extraction.text().hashCode())))))
                .extraction(settings -> settings.withWindow(1000, 1 << 20).withIdle(Duration.ofHours(1)))
                .meterRegistry(meters)
                .build();
        this.records = records;
        this.scopes = Math.max(1, records / scopeSize);
    }

    public static void main(String[] args) throws Exception {
        if (args.length < 2) {
            System.err.println("usage: jmh/run operations embedded|postgres|hotdata RECORDS [SCOPE_SIZE] [DIMENSIONS]");
            System.exit(2);
        }
        Consumer<Backend> run = backend -> new Operations(
                        backend,
                        Integer.parseInt(args[1]),
                        args.length > 2 ? Integer.parseInt(args[2]) : 1000,
                        args.length > 3 ? Integer.parseInt(args[3]) : 384)
                .run();
        switch (args[0]) {
            case "postgres" -> {
                try (var server = new PostgresServer()) {
                    run.accept(PostgresBackend.at(server.url));
                }
            }
            case "hotdata" -> {
                try (var server = new StandIn()) {
                    run.accept(StandIn.backend(server.url(), "operations"));
                }
            }
            default -> {
                try (var folder = new Folder()) {
                    run.accept(EmbeddedBackend.at(folder.database()));
                }
            }
        }
    }

    private void run() {
        memory.ready().block();
        long start = System.nanoTime();
        memory.store().putAll(Corpus.drafts(0, records, scopes)).blockLast();
        System.out.printf(Locale.ROOT, "putAll: %,.0f records a second%n", records * 1e9 / (System.nanoTime() - start));
        System.out.printf("%-18s %10s %10s %9s %9s%n", "operation", "first ms", "median ms", "requests", "kB");
        Scope scope = Corpus.scope(0);
        reads(scope);
        writes(scope);
        time("sweep", 3, n -> memory.store().sweep());
        time("export", 3, n -> memory.archive().export(scope));
        time("erase", 1, n -> memory.erase(scope));
        time("close", 1, n -> memory.close());
    }

    private void reads(Scope scope) {
        Store store = memory.store();
        IntFunction<RecallQuery> query = n -> RecallQuery.of(Corpus.question(n), scope);
        time("get", n -> store.get(scope, key(n)).single());
        time("history", n -> store.history(scope, key(n)));
        time("list 10", n -> store.list(List.of(scope), Filter.any(), 10));
        time("recall, cold", 2, n -> memory.recall(query.apply(-n)));
        awaitIndex();
        time("recall", n -> memory.recall(query.apply(n)));
        for (Ranking ranking : List.of(Ranking.VECTOR, Ranking.FUSED, Ranking.TEXT)) {
            time("recall " + ranking, n -> memory.recall(query.apply(n).withRanking(ranking)));
        }
        time("recall as of", n -> memory.recall(query.apply(n).withAsOf(Instant.now())));
        time(
                "recall by tag",
                n -> memory.recall(query.apply(n).withFilter(Filter.any().withTags("rare"))));
        time("candidates", n -> memory.candidates(scope, Fact.of(Corpus.text(-n))));
        time("profile", n -> memory.profile(scope, "someone"));
        time("counts", n -> memory.scopes().counts(List.of(scope)));
        time("namespaces", n -> store.namespaces(scope.tenant()));
    }

    /** Postgres loads a scope's index in the background after its second search. */
    private void awaitIndex() {
        Timer loads = meters.find("hotmemory.postgres.cache.loads").timer();
        if (loads != null) {
            Flux.interval(Duration.ofMillis(20)).any(tick -> loads.count() > 0).block();
            System.out.printf(Locale.ROOT, "%-18s %10.2f%n", "index load", loads.max(TimeUnit.MILLISECONDS));
        }
    }

    private void writes(Scope scope) {
        time("put", n -> memory.store().put(Draft.of(scope, "new" + n, Fact.of(Corpus.text(records + n)))));
        time("remember", n -> memory.remember(scope, Fact.of(Corpus.text(2L * records + n))));
        time("supersede", n -> memory.supersede(scope, key(n), Fact.of(Corpus.text(3L * records + n))));
        time("invalidate", n -> memory.invalidate(scope, key(MOST_CALLS + n)));
        time("forget", n -> memory.forget(scope, List.of(RecordId.of(scope, key(n), 1))));
        time(
                "forgetWithFacts",
                n -> memory.forgetWithFacts(scope, List.of(RecordId.of(scope, key(MOST_CALLS + n), 1))));
        time("capture", n -> memory.capture(scope, Corpus.turns(n, 1)));
        time("extractPending", 1, n -> memory.extractPending(scope));
        time(
                "load 5 chunks",
                n -> memory.load(
                        scope,
                        "doc" + n,
                        IntStream.range(0, 70)
                                .mapToObj(i -> Corpus.text(-100L * n - i))
                                .collect(Collectors.joining("\n\n"))));
        time("page", n -> memory.pages().create(scope, "page" + n, Corpus.text(n)));
    }

    /** A key of the first scope. */
    private String key(int n) {
        return Corpus.key((long) n * scopes % records);
    }

    private void time(String name, IntFunction<Publisher<?>> call) {
        time(name, MOST_CALLS, call);
    }

    private void time(String name, int mostCalls, IntFunction<Publisher<?>> call) {
        double requests = requests();
        double bytes = bytes();
        List<Long> nanos = new ArrayList<>();
        for (long spent = 0; nanos.size() < mostCalls && (nanos.size() < 3 || spent < NANOS_AN_OPERATION); ) {
            long start = System.nanoTime();
            Flux.from(call.apply(nanos.size())).blockLast();
            nanos.add(System.nanoTime() - start);
            spent += nanos.size() > 1 ? nanos.get(nanos.size() - 1) : 0;
        }
        int calls = nanos.size();
        long median = nanos.stream().skip(calls > 1 ? 1 : 0).sorted().toList().get((calls - 1) / 2);
        System.out.printf(Locale.ROOT, "%-18s %10.2f %10.2f", name, nanos.get(0) / 1e6, median / 1e6);
        if (requests() > 0) {
            System.out.printf(
                    Locale.ROOT, " %9.1f %9.1f", (requests() - requests) / calls, (bytes() - bytes) / calls / 1000);
        }
        System.out.println();
    }

    private double requests() {
        return meters.find("hotmemory.hotdata.requests").timers().stream()
                .mapToDouble(timer -> (double) timer.count())
                .sum();
    }

    private double bytes() {
        return meters.find("hotmemory.hotdata.bytes").counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
