package dev.hotmemory.jmh;

import dev.hotmemory.backend.Vectors;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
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
 * The 10 nearest texts, warm: in a scope of 1,000 among 200,000 records, taking 20 scopes in turn, and in a store that
 * is one scope of 100,000. Each run prints its recall@10 against an exact scan.
 */
@State(org.openjdk.jmh.annotations.Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(
        value = 1,
        jvmArgsAppend = {"-Xms3g", "-Xmx3g", "-XX:+AlwaysPreTouch"})
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 700, timeUnit = TimeUnit.MILLISECONDS)
public class VectorSearch {
    private static final int SCOPES_SEARCHED = 20;
    private static final int QUESTIONS_CHECKED = 10;

    @Param({"hotmemory", "langchain4j", "spring-ai", "lucene"})
    public String store;

    @Param({"1000", "100000"})
    public int scopeSize;

    @Param("384")
    public int dimensions;

    private Corpus corpus;
    private Flux<Draft> drafts;
    private int scopes;
    private Folder folder;
    private VectorStores.Nearest nearest;
    private int asked;

    @Setup
    public void fill() throws IOException {
        corpus = new Corpus(dimensions);
        scopes = scopeSize == 1000 ? 200 : 1;
        drafts = Corpus.drafts(0, scopes * scopeSize, scopes);
        folder = new Folder();
        nearest = switch (store) {
            case "hotmemory" -> VectorStores.hotmemory(drafts, corpus, folder);
            case "langchain4j" -> VectorStores.langchain4j(drafts, corpus);
            case "spring-ai" -> VectorStores.springAi(drafts, corpus);
            case "lucene" -> new LuceneScan(drafts, corpus, folder);
            default -> throw new IllegalArgumentException("No store is named " + store);
        };
        System.out.printf(Locale.ROOT, "recall@10 %.3f%n", recall());
    }

    @TearDown
    public void close() throws IOException {
        nearest.close();
        folder.close();
    }

    @Benchmark
    public List<String> search() throws IOException {
        asked++;
        return nearest.find(Corpus.question(asked), scope(asked % SCOPES_SEARCHED));
    }

    private Scope scope(int number) {
        return scopes == 1 ? null : Corpus.scope(number);
    }

    private double recall() throws IOException {
        List<String> texts = IntStream.range(0, scopeSize)
                .mapToObj(i -> Corpus.text((long) i * scopes))
                .toList();
        List<float[]> vectors = corpus.embed(texts).block();
        long hits = 0;
        for (int i = 0; i < QUESTIONS_CHECKED; i++) {
            float[] query = corpus.vector(Corpus.question(i));
            double[] distances = vectors.stream()
                    .mapToDouble(vector -> Vectors.distance(query, vector))
                    .toArray();
            double last = Arrays.stream(distances)
                    .sorted()
                    .skip(VectorStores.LIMIT - 1)
                    .findFirst()
                    .orElseThrow();
            hits += nearest.find(Corpus.question(i), scope(0)).stream()
                    .filter(text -> texts.contains(text) && Vectors.distance(query, corpus.vector(text)) <= last)
                    .count();
        }
        return (double) hits / (QUESTIONS_CHECKED * VectorStores.LIMIT);
    }
}
