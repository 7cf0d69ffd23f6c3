package dev.hotmemory.jmh;

import dev.hotmemory.model.Embedder;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.time.Instant;
import java.util.List;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.apache.lucene.util.VectorUtil;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Synthetic records, the same in every run, and their embedder, which costs next to nothing. Texts have about 120
 * characters of words with Zipf frequencies. Vectors have unit length and lie in 256 clusters.
 */
final class Corpus implements Embedder {
    private static final Instant FIRST_TURN = Instant.parse("2024-01-01T00:00:00Z");
    private static final int TURNS_PER_CONVERSATION = 50;
    private static final int VOCABULARY = 30_000;
    private static final String[] WORDS = IntStream.range(0, 1 << 16)
            .mapToObj(i -> word((int) Math.pow(VOCABULARY, i / 65536.0)))
            .toArray(String[]::new);

    private final int dimensions;
    private final float[][] centres;
    private final float[][] noise;

    Corpus(int dimensions) {
        this.dimensions = dimensions;
        var random = new Random(1);
        this.centres = gaussians(256, 1, random);
        this.noise = gaussians(4096, Math.sqrt(0.5), random);
    }

    static String text(long number) {
        return words(number, 120);
    }

    static String question(long number) {
        return words(~number, 30);
    }

    /** Keys arrive in no order, as derived keys do. */
    static String key(long number) {
        return Long.toHexString(number * 0x9E3779B97F4A7C15L);
    }

    static Scope scope(long number) {
        return Scope.of("tenant" + number % 20, "user" + number);
    }

    /** Facts from number {@code first} on, dealt out in turn to that many scopes. */
    static Flux<Draft> drafts(int first, int count, int scopes) {
        List<Scope> all = IntStream.range(0, scopes).mapToObj(Corpus::scope).toList();
        return Flux.range(first, count).map(i -> Draft.of(all.get(i % scopes), key(i), Fact.of(text(i))));
    }

    /** Turns from number {@code first} on, in conversations of 50. */
    static Flux<Turn> turns(int first, int count) {
        return Flux.range(first, count)
                .map(i -> Turn.of(
                        "chat" + i / TURNS_PER_CONVERSATION,
                        "turn" + i,
                        i % 2 == 0 ? "Ana" : "Ben",
                        text(i),
                        FIRST_TURN.plusSeconds(60L * i)));
    }

    float[] vector(String text) {
        var random = new SplittableRandom(text.hashCode());
        float[] centre = centres[random.nextInt(centres.length)];
        float[] first = noise[random.nextInt(noise.length)];
        float[] second = noise[random.nextInt(noise.length)];
        var vector = new float[dimensions];
        for (int i = 0; i < dimensions; i++) {
            vector[i] = centre[i] + first[i] + second[i];
        }
        return VectorUtil.l2normalize(vector);
    }

    @Override
    public String model() {
        return "synthetic";
    }

    @Override
    public int dimensions() {
        return dimensions;
    }

    @Override
    public Mono<List<float[]>> embed(List<String> texts) {
        return Mono.fromSupplier(() -> texts.stream().map(this::vector).toList());
    }

    private static String words(long seed, int length) {
        var random = new SplittableRandom(seed);
        var text = new StringBuilder(length + 16);
        while (text.length() < length) {
            text.append(WORDS[random.nextInt(WORDS.length)]).append(' ');
        }
        return text.toString().strip();
    }

    /** Rarer words are longer. */
    private static String word(int rank) {
        var word = new StringBuilder();
        for (int rest = rank; rest > 0; rest /= 70) {
            word.append("bdfgklmnprstvz".charAt(rest % 14)).append("aeiou".charAt(rest % 70 / 14));
        }
        return word.append('k').toString();
    }

    private float[][] gaussians(int count, double deviation, Random random) {
        var vectors = new float[count][dimensions];
        for (float[] vector : vectors) {
            for (int i = 0; i < dimensions; i++) {
                vector[i] = (float) (deviation * random.nextGaussian());
            }
        }
        return vectors;
    }
}
