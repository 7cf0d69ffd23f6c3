package dev.hotmemory.backend.internal.index;

import java.util.Arrays;

/**
 * A query vector, as integer weights for the words of {@link Quantized} vectors.
 *
 * <p>The lowest byte of a word {@code w} is {@code w - 256 * (w >> 8)}, and so on upwards. So a weighted sum of its
 * bytes is a sum of its shifts under other weights, and needs no masks. Overflows on the way cancel out. The JIT turns
 * that loop into SIMD code on JDK 17 and 25 alike, with no incubator module.
 */
final class Probe {
    private final int[] weights;
    private final int offset;
    private final float scale;
    private final float error;

    Probe(float[] vector) {
        double squares = 0;
        for (float component : vector) {
            squares += (double) component * component;
        }
        // The longest query whose product with any row fits an int.
        double length = Integer.MAX_VALUE / (130 * Math.sqrt(vector.length));
        double toInts = length / Math.sqrt(squares);
        weights = new int[(vector.length + 3) / 4 * 4];
        int biased = 0;
        for (int i = 0; i < vector.length; i++) {
            int component = (int) Math.rint(vector[i] * toInts);
            weights[i] += component;
            if (i % 4 < 3) {
                weights[i + 1] -= 256 * component;
                biased += component;
            }
        }
        offset = -Quantized.BIAS * biased;
        scale = (float) (1 / length);
        error = (float) (Math.sqrt(vector.length) / length + 1e-6);
    }

    int width() {
        return weights.length / 4;
    }

    /** Turns a product into a cosine, together with the row's scale. */
    float scale() {
        return scale;
    }

    /** The most that this side's rounding, and float arithmetic, add to the error of a cosine. */
    float error() {
        return error;
    }

    /** The dot products with the first {@code rows} vectors, where {@code words[w][r]} is word w of row r. */
    int[] products(int[][] words, int rows) {
        var products = new int[rows];
        Arrays.fill(products, offset);
        for (int w = 0; w < words.length; w++) {
            add(words[w], products, weights[4 * w], weights[4 * w + 1], weights[4 * w + 2], weights[4 * w + 3]);
        }
        return products;
    }

    private static void add(int[] words, int[] products, int a, int b, int c, int d) {
        for (int row = 0; row < products.length; row++) {
            int word = words[row];
            products[row] += word * a + (word >> 8) * b + (word >> 16) * c + (word >> 24) * d;
        }
    }
}
