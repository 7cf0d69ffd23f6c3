package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extractor;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Offers the embedded memory twice the puts that it can take, beside imports, captures, document loads, erasures and
 * recalls, with random cancels and failing models. Run it as {@code JAVA_OPTS=-Xmx256m jmh/run soak [SECONDS] [SCOPES]}.
 */
public final class Soak {

    private static final int TICKS_PER_SECOND = 100;
    private static final Scope QUIET = Scope.of("quiet tenant");

    private final Memory memory;
    private final int scopes;
    private final AtomicLong open = new AtomicLong();
    private final AtomicInteger serial = new AtomicInteger();
    private final Map<String, LongAdder> outcomes = new ConcurrentHashMap<>();
    private final Queue<Long> recallMicros = new ConcurrentLinkedQueue<>();
    private volatile boolean modelsFail;

    private Soak(Path file, int scopes) {
        this.scopes = scopes;
        var corpus = new Corpus(384);
        Embedder embedder = BatchingEmbedder.of("flaky", 384, texts -> flaky(corpus.embed(texts)));
        Extractor extractor = extraction ->
                flaky(Mono.just(List.of(Fact.of(Corpus.text(extraction.text().hashCode())))));
        memory = Memory.builder(EmbeddedBackend.at(file))
                .embedder(embedder)
                .extractor(extractor)
                .build();
    }

    public static void main(String[] args) throws IOException, InterruptedException {
        System.setErr(new PrintStream(OutputStream.nullOutputStream())); // Every injected failure is logged.
        Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace(System.out);
            Runtime.getRuntime().halt(1);
        });
        System.out.println("Heap: " + (Runtime.getRuntime().maxMemory() >> 20) + " MB");
        try (var folder = new Folder()) {
            var soak = new Soak(folder.database(), args.length > 1 ? Integer.parseInt(args[1]) : 400);
            soak.limits();
            long capacity = soak.capacity();
            soak.fairness();
            soak.overload(2 * capacity, args.length == 0 ? 600 : Integer.parseInt(args[0]));
        }
    }

    private void limits() {
        memory.recall(QUIET, "opens the store").block();
        String overText = "x".repeat(Limits.TEXT_BYTES + 1);
        refusal("text", () -> memory.remember(QUIET, Fact.of(overText)));
        refusal("query", () -> memory.recall(QUIET, overText));
        refusal("key", () -> memory.store().put(Draft.of(QUIET, overText, Fact.of("x"))));
        refusal("scope", () -> memory.remember(Scope.of(overText), Fact.of("x")));
        var endless = new HashMap<String, Object>();
        endless.put("again", endless);
        refusal("payload", () -> memory.remember(QUIET, Fact.of("x").withPayload(endless)));
        String overDocument = "x".repeat(Limits.DOCUMENT_BYTES + 1);
        refusal("document", () -> memory.load(QUIET, "big.md", overDocument));
    }

    private static void refusal(String limit, Supplier<Mono<?>> call) {
        long start = System.nanoTime();
        String message = Mono.defer(call)
                .then(Mono.<String>error(new IllegalStateException("Not refused: " + limit)))
                .onErrorResume(RefusedException.class, refused -> Mono.just(refused.getMessage()))
                .block();
        System.out.printf("Limit on a %s: refused in %.1f ms. %s%n", limit, (System.nanoTime() - start) / 1e6, message);
    }

    private long capacity() {
        long perSecond = 0;
        for (int round = 0; round < 2; round++) {
            perSecond = Flux.range(0, Integer.MAX_VALUE)
                            .flatMap(i -> memory.store().put(draft()), 2000)
                            .take(Duration.ofSeconds(4))
                            .count()
                            .block()
                    / 4;
        }
        System.out.println("It takes " + perSecond + " puts a second");
        return perSecond;
    }

    private void fairness() {
        Disposable bulk = memory.store()
                .putAll(Flux.range(0, Integer.MAX_VALUE).map(i -> draft()))
                .subscribeOn(Schedulers.boundedElastic())
                .subscribe();
        List<Long> millis = Flux.range(0, 100)
                .concatMap(i -> memory.remember(QUIET, Fact.of("fact " + i)).elapsed())
                .map(timed -> timed.getT1())
                .collectSortedList()
                .block();
        bulk.dispose();
        System.out.println("A put beside another tenant's import: median " + millis.get(50) + " ms, worst of 100 "
                + millis.get(99) + " ms");
    }

    private void overload(long putsPerSecond, int seconds) throws InterruptedException {
        modelsFail = true;
        System.out.println("second  heap MB  threads  puts offered/s  recalls  median ms  p99 ms");
        long start = System.nanoTime();
        long reported = start;
        long offered = 0;
        for (long tick = 1; System.nanoTime() - start < seconds * 1_000_000_000L; tick++) {
            for (int i = 0; i < putsPerSecond / TICKS_PER_SECOND; i++, offered++) {
                start("put", memory.store().put(draft()));
            }
            others(tick);
            TimeUnit.NANOSECONDS.sleep(start + tick * 1_000_000_000L / TICKS_PER_SECOND - System.nanoTime());
            if (System.nanoTime() - reported > seconds * 100_000_000L) {
                report(
                        (System.nanoTime() - start) / 1_000_000_000L,
                        offered * 1_000_000_000L / (System.nanoTime() - reported));
                reported = System.nanoTime();
                offered = 0;
            }
        }
        Flux.interval(Duration.ofMillis(100))
                .takeUntil(tick -> open.get() == 0)
                .take(Duration.ofMinutes(2))
                .then(memory.close())
                .block();
        new TreeMap<>(outcomes).forEach((outcome, count) -> System.out.println(outcome + ": " + count));
        System.out.println("Subscriptions that never ended: " + open.get());
        if (open.get() != 0) {
            throw new IllegalStateException("Some subscriptions hang");
        }
    }

    /** What else a service does.  */
    private void others(long tick) {
        Scope scope = Corpus.scope(ThreadLocalRandom.current().nextInt(scopes));
        long begun = System.nanoTime();
        start(
                "recall",
                memory.recall(Corpus.scope(tick / 100 % scopes), Corpus.question(tick))
                        .doOnNext(recall -> recallMicros.add((System.nanoTime() - begun) / 1000)));
        if (tick % 10 == 0) {
            start("capture", memory.capture(scope, Corpus.turns(serial.getAndAdd(25), 25)));
        }
        if (tick % 100 == 0) {
            start(
                    "load",
                    memory.load(
                            scope,
                            "notes.md",
                            LongStream.range(tick, tick + 100)
                                    .mapToObj(Corpus::text)
                                    .collect(Collectors.joining("\n\n"))));
            start("import", memory.store().putAll(Flux.range(0, 1000).map(i -> draft())));
        }
        if (tick % 500 == 0) {
            start("erase", memory.erase(scope));
        }
    }

    /** One call in ten is cancelled within 200 ms. */
    private void start(String operation, Publisher<?> call) {
        var random = ThreadLocalRandom.current();
        Flux<?> cancellable = random.nextInt(10) == 0
                ? Flux.from(call).timeout(Duration.ofMillis(random.nextInt(200)))
                : Flux.from(call);
        open.incrementAndGet();
        cancellable.subscribe(
                item -> {},
                error -> ended(operation
                        + (error instanceof TimeoutException
                                ? " cancelled"
                                : " " + error.getClass().getSimpleName())),
                () -> ended(operation + " ok"));
    }

    private void ended(String outcome) {
        outcomes.computeIfAbsent(outcome, first -> new LongAdder()).increment();
        open.decrementAndGet();
    }

    private void report(long second, long offeredPerSecond) {
        List<Long> micros = Stream.generate(recallMicros::poll)
                .takeWhile(Objects::nonNull)
                .sorted()
                .toList();
        System.gc();
        System.out.printf(
                "%6d  %7d  %7d  %14d  %7d  %9.1f  %6.0f%n",
                second,
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() >> 20,
                ManagementFactory.getThreadMXBean().getThreadCount(),
                offeredPerSecond,
                micros.size(),
                micros.get(micros.size() / 2) / 1e3,
                micros.get(micros.size() * 99 / 100) / 1e3);
    }

    private Draft draft() {
        int number = serial.getAndIncrement();
        return Draft.of(Corpus.scope(number % scopes), Corpus.key(number), Fact.of(Corpus.text(number)));
    }

    /** Of a hundred calls, three fail and one takes half a second. */
    private <T> Mono<T> flaky(Mono<T> call) {
        int dice = modelsFail ? ThreadLocalRandom.current().nextInt(100) : 99;
        return dice < 3
                ? Mono.error(new UnavailableException("Injected"))
                : dice == 3 ? call.delaySubscription(Duration.ofMillis(500)) : call;
    }
}
