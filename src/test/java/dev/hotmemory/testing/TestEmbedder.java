package dev.hotmemory.testing;

import dev.hotmemory.model.Embedder;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import reactor.core.publisher.Mono;

/** Embeds a text as the sum of a seeded random vector for each word, so texts that share words are close. */
public final class TestEmbedder implements Embedder {
    /** The texts of each call of {@link #embed}. */
    public final List<List<String>> calls = new CopyOnWriteArrayList<>();

    public final List<String> queries = new CopyOnWriteArrayList<>();

    private final String model;
    private final int dimensions;
    private volatile Function<List<String>, Mono<?>> before = texts -> Mono.empty();

    public TestEmbedder() {
        this("test-words", 32);
    }

    public TestEmbedder(String model, int dimensions) {
        this.model = model;
        this.dimensions = dimensions;
    }

    /** Has each call, of either kind, wait for or fail with what this returns. */
    public void before(Function<List<String>, Mono<?>> step) {
        before = step;
    }

    public List<String> texts() {
        return calls.stream().flatMap(List::stream).toList();
    }

    @Override
    public String model() {
        return model;
    }

    @Override
    public int dimensions() {
        return dimensions;
    }

    @Override
    public Mono<List<float[]>> embed(List<String> texts) {
        calls.add(texts);
        return before.apply(texts)
                .then(Mono.fromSupplier(() -> texts.stream().map(this::vector).toList()));
    }

    @Override
    public Mono<float[]> embedQuery(String query) {
        queries.add(query);
        return before.apply(List.of(query)).then(Mono.fromSupplier(() -> vector(query)));
    }

    public float[] vector(String text) {
        float[] vector = new float[dimensions];
        for (String word : text.toLowerCase(Locale.ROOT).split("[^\\p{L}\\p{N}]+", -1)) {
            var random = new SplittableRandom(word.hashCode());
            for (int i = 0; i < dimensions; i++) {
                vector[i] += (float) (random.nextDouble(-1, 1) * (word.isEmpty() ? 0.01 : 1));
            }
        }
        return vector;
    }
}
