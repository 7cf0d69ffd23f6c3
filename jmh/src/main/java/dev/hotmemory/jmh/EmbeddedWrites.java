package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import reactor.core.publisher.Flux;

/** Durable writes a second to a new file, in a 512 MB heap. Each iteration is one whole run, to 200 or 1,000 scopes. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 1, time = 1, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 2, time = 1, timeUnit = TimeUnit.MILLISECONDS)
public class EmbeddedWrites {
    private static final int PUTS = 100_000;
    private static final int BULK = 200_000;
    private static final int CONVERSATIONS = 1000;
    private static final int TURNS = 100;

    @Param("384")
    public int dimensions;

    private Folder folder;
    private Memory memory;

    @Setup(Level.Iteration)
    public void open() throws IOException {
        folder = new Folder();
        memory = folder.open(new Corpus(dimensions));
    }

    @TearDown(Level.Iteration)
    public void close() throws IOException {
        memory.close().block();
        folder.close();
    }

    @Benchmark
    @OperationsPerInvocation(PUTS)
    public void puts64InFlight() {
        requireCreated(PUTS, Corpus.drafts(0, PUTS, 200).flatMap(memory.store()::put, 64));
    }

    @Benchmark
    @OperationsPerInvocation(BULK)
    public void putAll() {
        requireCreated(BULK, memory.store().putAll(Corpus.drafts(0, BULK, 200)));
    }

    /** Each conversation is a stream of its own, in a scope of its own, and all run at once. */
    @Benchmark
    @OperationsPerInvocation(CONVERSATIONS * TURNS)
    public void capture1000Conversations() {
        requireCreated(
                CONVERSATIONS * TURNS,
                Flux.range(0, CONVERSATIONS)
                        .flatMap(i -> memory.capture(Corpus.scope(i), Corpus.turns(i * TURNS, TURNS)), CONVERSATIONS));
    }

    private static void requireCreated(long expected, Flux<Written> writes) {
        long created = writes.filter(written -> written.outcome() == Written.Outcome.CREATED)
                .count()
                .block();
        if (created != expected) {
            throw new IllegalStateException(created + " of " + expected + " records were created");
        }
    }
}
