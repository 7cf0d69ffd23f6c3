package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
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

/** A default recall in a warm scope of captured turns, beside a plain vector search of the same scope. */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 7, time = 1)
@Measurement(iterations = 3, time = 1)
public class EmbeddedRecall {
    private static final Scope SCOPE = Corpus.scope(0);

    @Param({"1000", "100000"})
    public int turns;

    @Param("384")
    public int dimensions;

    private Folder folder;
    private Memory memory;
    private int asked;

    @Setup
    public void fill() throws IOException {
        folder = new Folder();
        memory = folder.open(new Corpus(dimensions));
        memory.capture(SCOPE, Corpus.turns(0, turns)).blockLast();
        if (recall().records().isEmpty()) {
            throw new IllegalStateException("Nothing was recalled");
        }
    }

    @TearDown
    public void close() throws IOException {
        memory.close().block();
        folder.close();
    }

    @Benchmark
    public Recall recall() {
        return memory.recall(SCOPE, Corpus.question(asked++)).block();
    }

    @Benchmark
    public List<Hit> vectorSearch() {
        return memory.store()
                .search(SearchQuery.of(Corpus.question(asked++), SCOPE).withRanking(Ranking.VECTOR))
                .collectList()
                .block();
    }
}
