package dev.hotmemory.backend.internal.index;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A vector scaled to unit length and rounded to one byte a dimension, packed four to an {@code int}, lowest first. The
 * top byte is signed, and the other three have {@link #BIAS} added.
 *
 * @param scale turns a byte back into a component
 * @param error the length of what rounding lost, and so the most by which a cosine can be off
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Quantized(int[] packed, float scale, float error) {
    static final int BIAS = 128;

    /** Adding this to a small double leaves the nearest integer in its low bits. */
    private static final double ROUNDER = 0x1.8p52;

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
        float[] padded = vector.length % 4 == 0 ? vector : Arrays.copyOf(vector, 4 * packed.length);
        double squares = 0;
        double lost = 0;
        for (int word = 0; word < packed.length; word++) {
            double a = padded[4 * word] * toBytes;
            double b = padded[4 * word + 1] * toBytes;
            double c = padded[4 * word + 2] * toBytes;
            double d = padded[4 * word + 3] * toBytes;
            packed[word] = (toByte(a) | toByte(b) << 8 | toByte(c) << 16 | toByte(d) << 24) ^ (BIAS * 0x010101);
            squares += a * a + b * b + c * c + d * d;
            lost += loss(a) + loss(b) + loss(c) + loss(d);
        }
        return new Quantized(packed, (float) (1 / Math.sqrt(squares)), (float) Math.sqrt(lost / squares));
    }

    private static int toByte(double component) {
        return (int) Double.doubleToRawLongBits(component + ROUNDER) & 0xff;
    }

    private static double loss(double component) {
        double rest = component - (component + ROUNDER - ROUNDER);
        return rest * rest;
    }
}
