package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;

/**
 * What the graph arm adds to a recall in an embedded scope of 50,000 facts. They all share one entity, and each shares
 * another with nine more. Each question is asked with and without the arm, in alternating order.
 */
public final class Knowledge {
    private static final Scope SCOPE = Corpus.scope(0);
    private static final int FACTS = 50_000;
    private static final int QUESTIONS = 1000;

    private Knowledge() {}

    public static void main(String[] args) throws IOException {
        try (var folder = new Folder()) {
            var trips = new AtomicLong();
            Memory memory = Memory.builder(counting(EmbeddedBackend.at(folder.database()), trips))
                    .embedder(new Corpus(384))
                    .build();
            memory.store().putAll(Flux.range(0, FACTS).map(Knowledge::fact)).blockLast();
            ask(memory, trips, 0);
            Samples[] samples = ask(memory, trips, QUESTIONS);
            memory.close().block();

            double[] added = IntStream.range(0, QUESTIONS)
                    .mapToDouble(i -> samples[1].millis[i] - samples[0].millis[i])
                    .toArray();
            System.out.printf("%-12s %8s %8s %12s%n", "", "p50 ms", "p90 ms", "round trips");
            print("recall", samples[0].millis, samples[0].trips);
            print("with graph", samples[1].millis, samples[1].trips);
            print("added", added, samples[1].trips - samples[0].trips);
        }
    }

    private static final class Samples {
        final double[] millis = new double[QUESTIONS];
        long trips;
    }

    /** The samples without the arm, and with it. */
    private static Samples[] ask(Memory memory, AtomicLong trips, int firstQuestion) {
        Samples[] samples = {new Samples(), new Samples()};
        for (int i = 0; i < QUESTIONS; i++) {
            RecallQuery query = RecallQuery.of(Corpus.question(firstQuestion + i), SCOPE);
            for (int arm : new int[] {i % 2, 1 - i % 2}) {
                trips.set(0);
                long start = System.nanoTime();
                memory.recall(arm == 1 ? query.withGraph() : query).block();
                samples[arm].millis[i] = (System.nanoTime() - start) / 1e6;
                samples[arm].trips += trips.get();
            }
        }
        return samples;
    }

    private static Draft fact(int number) {
        return Draft.of(
                SCOPE,
                Corpus.key(number),
                Fact.of(Corpus.text(number)).withEntities("Ana", "project " + number % (FACTS / 10)));
    }

    private static Backend counting(Backend backend, AtomicLong trips) {
        return (Backend) Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, (proxy, method, arguments) -> {
                    if (Set.of("read", "search", "scan", "states", "count").contains(method.getName())) {
                        trips.incrementAndGet();
                    }
                    return method.invoke(backend, arguments);
                });
    }

    private static void print(String name, double[] millis, long trips) {
        double[] sorted = Arrays.stream(millis).sorted().toArray();
        System.out.printf(
                Locale.ROOT,
                "%-12s %8.2f %8.2f %12.2f%n",
                name,
                sorted[QUESTIONS / 2],
                sorted[QUESTIONS * 9 / 10],
                (double) trips / QUESTIONS);
    }
}
