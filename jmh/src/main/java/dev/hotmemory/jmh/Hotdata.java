package dev.hotmemory.jmh;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.Memory;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;

/**
 * Times operations on the Hotdata stand-in, with its model of the cloud's delays, default settings, 384 dimensions and
 * one cue a fact. It mostly waits, for about five minutes. Arguments go to the stand-in, such as {@code --insert off}.
 */
public final class Hotdata {
    private static final String DATABASE = "benchmark";
    private static final String SECOND_PROCESS = "second-process";
    private static final Scope SCOPE = Scope.of("acme", "alice@example.com");
    private static final Duration LONG_IDLE = Duration.ofSeconds(6);

    private final StandIn standIn;
    private final Memory memory;
    private int facts;

    private Hotdata(StandIn standIn) {
        this.standIn = standIn;
        this.memory = memoryAt(standIn.url());
    }

    public static void main(String[] args) throws IOException {
        if (args.length == 2 && args[0].equals(SECOND_PROCESS)) {
            writeOnRequest(args[1]);
            return;
        }
        String[] options = Stream.concat(Stream.of("--latency", "cloud", "--shared-uplink"), Stream.of(args))
                .toArray(String[]::new);
        try (var standIn = new StandIn(options)) {
            System.out.println("On the stand-in, not the real service: " + String.join(" ", options));
            System.out.printf("%-44s %8s %8s %8s %9s %9s%n", "", "target", "median", "slowest", "requests", "MB sent");
            new Hotdata(standIn).run();
        }
    }

    private void run() throws IOException {
        time("Provision a new database", "", 1, Mono.empty(), memory::ready);
        time("One new put", "1.05", 7, put(1), () -> put(1));
        time("One new put after a long idle", "1.6", 3, Mono.delay(LONG_IDLE), () -> put(1));
        time("64 concurrent puts", "3.4", 3, put(1), () -> put(64));
        Mono<?> refuse = Mono.fromRunnable(() -> standIn.control("POST", "faults", """
                {"kind": "load", "status": 409, "count": 3}"""));
        time(
                "The same, first three loads refused with 409",
                "",
                3,
                put(1).publishOn(Schedulers.boundedElastic()).then(refuse),
                () -> put(64));
        timeTwoProcesses();
        timeRecalls();
        timeDocument();
        List<RecordId> doomed = new ArrayList<>();
        Mono<?> twenty = put(20).doOnNext(written -> {
            doomed.clear();
            written.forEach(one -> doomed.add(one.id()));
        });
        time("Forget 20 ids", "3.3", 3, twenty, () -> memory.forget(SCOPE, doomed));
        time(
                "10,000 facts",
                "39",
                1,
                put(1),
                () -> memory.store().putAll(drafts(10_000)).count());
        time("Default recall among those", "", 5, Mono.empty(), () -> memory.recall(SCOPE, "Which pump on line 7?"));
        time("One new put among those", "", 5, put(1), () -> put(1));
        memory.close().block();
        Memory reopened = memoryAt(standIn.url());
        time("Open an existing database", "", 1, Mono.empty(), reopened::ready);
        reopened.close().block();
    }

    private void timeRecalls() {
        Scope scope = Scope.of("cited");
        List<String> episodes = memory.store()
                .putAll(Flux.range(0, 11)
                        .map(i -> Draft.of(
                                scope, "e" + i, Fact.of("Pump " + i + " leaks").withKind(Kind.EPISODE))))
                .map(turn -> turn.id().toString())
                .collectList()
                .block();
        memory.remember(scope, Fact.of("The pumps leak").withCues("What leaks?").withSources(episodes))
                .block();
        Mono.delay(LONG_IDLE).block(); // So that the lease's release is not counted as a recall's request.
        RecallQuery query = RecallQuery.of("What leaks?", scope);
        time(
                "Recall with 11 cited episodes",
                "0.9",
                5,
                Mono.empty(),
                () -> memory.recall(query.withEpisodes(Episodes.CITED))
                        .filter(recall -> recall.records().size() == 12)
                        .single());
        for (Ranking ranking : Ranking.values()) {
            time(
                    "Recall of facts and episodes, " + ranking,
                    "",
                    5,
                    Mono.empty(),
                    () -> memory.recall(query.withRanking(ranking)));
        }
    }

    private void timeDocument() {
        var documents = new AtomicInteger();
        Supplier<Mono<?>> load = () -> memory.load(SCOPE, "runbook-" + documents.get(), runbook(documents.get()))
                .filter(loaded -> loaded.chunks().size() == 30)
                .single();
        Mono<?> next = put(1).doOnSuccess(written -> documents.incrementAndGet());
        time("Load 30 chunks, 3 facts each", "5.2", 3, next, load);
        Mono.delay(LONG_IDLE).block();
        time("The same, unchanged", "", 3, Mono.empty(), load);
    }

    private static String runbook(int number) {
        return IntStream.range(0, 30)
                .mapToObj(step -> "## Step " + step + "\n\n"
                        + Corpus.text(100L * number + step).repeat(12))
                .collect(Collectors.joining("\n\n"));
    }

    private static Mono<List<Fact>> threeFacts(Extraction extraction) {
        return Flux.range(0, 3)
                .map(i -> "Point " + i + " of chunk " + extraction.text().hashCode())
                .map(point -> Fact.of(point + " holds.").withCues("Does " + point + " hold?"))
                .collectList();
    }

    private void timeTwoProcesses() throws IOException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process other = new ProcessBuilder(
                        java,
                        "-cp",
                        System.getProperty("java.class.path"),
                        Hotdata.class.getName(),
                        SECOND_PROCESS,
                        standIn.url())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        IntFunction<Mono<?>> otherPuts = count -> Mono.fromCallable(() -> {
                    other.outputWriter().append(count + "\n").flush();
                    return requireNonNull(other.inputReader().readLine(), "The second process failed");
                })
                .subscribeOn(Schedulers.boundedElastic());
        time(
                "64 puts from each of two processes",
                "15",
                3,
                otherPuts.apply(1).then(put(1)),
                () -> Mono.when(otherPuts.apply(64), put(64)));
        other.getOutputStream().close();
        other.onExit().join();
    }

    /** Reads counts, puts that many facts at once, and answers with a line. */
    private static void writeOnRequest(String url) {
        Memory memory = memoryAt(url);
        var next = new AtomicInteger(1_000_000);
        new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))
                .lines()
                .forEach(line -> {
                    Flux<Draft> drafts = Flux.range(0, Integer.parseInt(line)).map(i -> draft(next.getAndIncrement()));
                    System.out.println(putEach(memory, drafts).block().size());
                });
        memory.close().block();
    }

    private void time(String name, String target, int runs, Mono<?> before, Supplier<Mono<?>> operation) {
        double[] seconds = new double[runs];
        long requests = 0;
        long bytes = 0;
        for (int run = 0; run < runs; run++) {
            before.block();
            standIn.control("DELETE", "counters", "");
            long start = System.nanoTime();
            operation.get().block();
            seconds[run] = (System.nanoTime() - start) / 1e9;
            JsonNode counters = standIn.control("GET", "counters", "");
            requests += counters.path("total").asLong();
            bytes += counters.path("bytes_in")
                    .valueStream()
                    .mapToLong(JsonNode::asLong)
                    .sum();
        }
        Arrays.sort(seconds);
        System.out.printf(
                Locale.ROOT,
                "%-44s %8s %6.2f s %6.2f s %9.1f %9.2f%n",
                name,
                target.isEmpty() ? "" : target + " s",
                seconds[runs / 2],
                seconds[runs - 1],
                (double) requests / runs,
                bytes / 1e6 / runs);
    }

    private Mono<List<Written>> put(int count) {
        return putEach(memory, drafts(count));
    }

    /** Each put is a subscription of its own. */
    private static Mono<List<Written>> putEach(Memory memory, Flux<Draft> drafts) {
        return drafts.flatMap(memory.store()::put).collectList();
    }

    private Flux<Draft> drafts(int count) {
        return Flux.range(0, count).map(i -> draft(facts++));
    }

    private static Draft draft(int number) {
        Fact fact = Fact.of("Pump " + number + " on line " + number % 12 + " needs a new seal every " + number % 9
                        + " weeks.")
                .withSubject("pump " + number)
                .withCues("How often does pump " + number + " need a seal?");
        return Draft.of(SCOPE, "pump-" + number, fact);
    }

    private static Memory memoryAt(String url) {
        return Memory.builder(StandIn.backend(url, DATABASE))
                .embedder(new RandomVectors())
                .extractor(Hotdata::threeFacts)
                .build();
    }

    /** Takes no time, and gives floats that compress as little as a model's. */
    private static final class RandomVectors implements Embedder {
        @Override
        public String model() {
            return "random";
        }

        @Override
        public int dimensions() {
            return 384;
        }

        @Override
        public Mono<List<float[]>> embed(List<String> texts) {
            return Mono.fromSupplier(() -> texts.stream().map(this::vector).toList());
        }

        private float[] vector(String text) {
            var random = new SplittableRandom(text.hashCode());
            float[] vector = new float[dimensions()];
            for (int i = 0; i < vector.length; i++) {
                vector[i] = (float) (random.nextGaussian() / Math.sqrt(vector.length));
            }
            return vector;
        }
    }
}
