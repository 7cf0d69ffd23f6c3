package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * The same calls on scopes of 1,000 facts, in stores of two sizes. The file is in the system's page cache. The first
 * run builds the stores, which takes 2.5 GB under jmh/target and about a minute more.
 */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 3, time = 1)
public class StoreSize {
    private static final int PUTS = 40_000;

    /** Holds the indexes of about a dozen scopes. */
    private static final int CACHE_BYTES = 32 << 20;

    @Param({"100000", "1000000"})
    public int records;

    private Folder folder;
    private Memory memory;
    private int scopes;
    private int calls;

    @Setup
    public void open() throws IOException {
        var corpus = new Corpus(384);
        folder = new Folder();
        folder.copyStore(records, corpus);
        scopes = records / 1000;
        memory = Memory.builder(EmbeddedBackend.builder()
                        .file(folder.database())
                        .cacheBytes(CACHE_BYTES)
                        .build())
                .embedder(corpus)
                .build();
    }

    @TearDown
    public void close() throws IOException {
        memory.close().block();
        folder.close();
    }

    /** A fixed number of puts, so that both stores grow by as much, and enough for entries to settle twice. */
    @Benchmark
    @OperationsPerInvocation(PUTS)
    @Warmup(iterations = 2, time = 1, timeUnit = TimeUnit.MILLISECONDS)
    @Measurement(iterations = 4, time = 1, timeUnit = TimeUnit.MILLISECONDS)
    public Written put64InFlight() {
        return Corpus.drafts(records + PUTS * calls++, PUTS, scopes)
                .flatMap(memory.store()::put, 64)
                .blockLast();
    }

    @Benchmark
    public MemoryRecord get() {
        int number = ThreadLocalRandom.current().nextInt(records);
        return memory.store()
                .get(Corpus.scope(number % scopes), Corpus.key(number))
                .single()
                .block();
    }

    /** The newest 10 of a tenant, which is a twentieth of the store. */
    @Benchmark
    public MemoryRecord list10() {
        return memory.store()
                .list(List.of(Corpus.scope(calls++ % scopes).tenant()), Filter.any(), 10)
                .last()
                .block();
    }

    @Benchmark
    public Recall warmRecall() {
        return memory.recall(Corpus.scope(calls % 5), Corpus.question(calls++)).block();
    }

    /** Takes all scopes in turn, so each has left the cache before it comes round again. */
    @Benchmark
    public Recall coldRecall() {
        return memory.recall(Corpus.scope(calls % scopes), Corpus.question(calls++))
                .block();
    }
}
