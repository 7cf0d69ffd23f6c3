package dev.hotmemory.backend.embedded;

import org.jspecify.annotations.Nullable;

/**
 * A vector scaled to unit length and rounded to one signed byte a dimension, packed four to an {@code int}.
 *
 * @param scale turns a byte back into a component
 * @param error the length of what rounding lost, and so the most by which a cosine can be off
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Quantized(int[] packed, float scale, float error) {
    static @Nullable Quantized of(float @Nullable [] vector) {
        if (vector == null) {
            return null;
        }
        int largestBits = 0; // Magnitudes of floats order as their bits do.
        for (float component : vector) {
            largestBits = Math.max(largestBits, Float.floatToRawIntBits(component) & Integer.MAX_VALUE);
        }
        double toBytes = 127.0 / Float.intBitsToFloat(largestBits);
        var packed = new int[(vector.length + 3) / 4];
        double squares = 0;
        double lost = 0;
        for (int i = 0; i < vector.length; i++) {
            double exact = vector[i] * toBytes;
            double rounded = Math.rint(exact);
            packed[i >> 2] |= ((int) rounded & 0xff) << (8 * (i & 3));
            squares += exact * exact;
            lost += (exact - rounded) * (exact - rounded);
        }
        return new Quantized(packed, (float) (1 / Math.sqrt(squares)), (float) Math.sqrt(lost / squares));
    }
}
