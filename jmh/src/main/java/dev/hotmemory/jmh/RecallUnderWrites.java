package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import reactor.core.publisher.Flux;

/**
 * The spread of a default recall's latency in a scope that is idle, and in one that 64 puts in flight write to as fast
 * as they can. The puts revise its keys, so that its size stays the same. Each run prints their rate.
 */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@BenchmarkMode(Mode.SampleTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 12, time = 1)
@Measurement(iterations = 4, time = 1)
public class RecallUnderWrites {
    private static final Scope SCOPE = Corpus.scope(0);

    @Param({"1000", "100000"})
    public int scopeSize;

    @Param({"false", "true"})
    public boolean written;

    private final AtomicLong puts = new AtomicLong();
    private Folder folder;
    private Memory memory;
    private CompletableFuture<Void> writing;
    private long started;
    private int asked;

    @Setup
    public void fill() throws IOException {
        folder = new Folder();
        memory = folder.open(new Corpus(384));
        memory.store().putAll(Corpus.drafts(0, scopeSize, 1)).blockLast();
        recall();
        started = System.nanoTime();
        writing = Flux.range(scopeSize, written ? 1_000_000_000 : 0)
                .flatMap(
                        i -> memory.store().put(Draft.of(SCOPE, Corpus.key(i % scopeSize), Fact.of(Corpus.text(i)))),
                        64)
                .doOnNext(put -> puts.incrementAndGet())
                .then()
                .toFuture();
    }

    @TearDown
    public void close() throws IOException {
        System.out.printf(Locale.ROOT, "%n%.0f puts a second%n", puts.get() * 1e9 / (System.nanoTime() - started));
        writing.getNow(null); // Throws if a put failed.
        writing.cancel(true);
        memory.close().block();
        folder.close();
    }

    @Benchmark
    public Recall recall() {
        return memory.recall(SCOPE, Corpus.question(asked++)).block();
    }
}
