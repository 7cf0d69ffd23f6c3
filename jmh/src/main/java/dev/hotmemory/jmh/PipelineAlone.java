package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Written;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import reactor.core.publisher.Flux;

/** The write pipeline by itself, through the public API: no embedder, and a backend that keeps nothing. */
@State(Scope.Benchmark)
@Fork(value = 1, jvmArgsAppend = "-Xmx1g")
@Warmup(iterations = 4, time = 1)
@Measurement(iterations = 5, time = 1)
@OperationsPerInvocation(PipelineAlone.PUTS)
public class PipelineAlone {
    static final int PUTS = 100_000;

    private Memory memory;
    private Flux<Draft> drafts;

    @Setup
    public void open() {
        memory = Memory.builder(new NoBackend()).build();
        var scopes = IntStream.range(0, 200)
                .mapToObj(i -> dev.hotmemory.value.Scope.of("tenant" + i % 20, "user" + i))
                .toList();
        drafts = Flux.range(0, PUTS)
                .map(
                        i -> Draft.of(
                                scopes.get(i % scopes.size()),
                                "key" + i,
                                Fact.of(
                                        "Fact number " + i
                                                + " is about as long as the sentences that an extractor draws from a conversation with a user.")));
    }

    @TearDown
    public void close() {
        memory.close().block();
    }

    @Benchmark
    public Written puts64InFlight() {
        return drafts.flatMap(memory.store()::put, 64).blockLast();
    }

    @Benchmark
    public Written puts1024InFlight() {
        return drafts.flatMap(memory.store()::put, 1024).blockLast();
    }

    @Benchmark
    public Written putAll() {
        return memory.store().putAll(drafts).blockLast();
    }
}
