package dev.hotmemory.backend.embedded;

/** A query vector, as integers laid out for the packed bytes of {@link Quantized}. */
final class Probe {
    private final int[] first;
    private final int[] second;
    private final int[] third;
    private final int[] fourth;
    private final float scale;
    private final float error;

    Probe(float[] vector) {
        int width = (vector.length + 3) / 4;
        double squares = 0;
        for (float component : vector) {
            squares += (double) component * component;
        }
        // The longest query whose product with any row fits an int.
        double length = Integer.MAX_VALUE / (130 * Math.sqrt(vector.length));
        double toInts = length / Math.sqrt(squares);
        var lanes = new int[4][width];
        for (int i = 0; i < vector.length; i++) {
            lanes[i & 3][i >> 2] = (int) Math.rint(vector[i] * toInts);
        }
        first = lanes[0];
        second = lanes[1];
        third = lanes[2];
        fourth = lanes[3];
        scale = (float) (1 / length);
        error = (float) (Math.sqrt(vector.length) / length + 1e-6);
    }

    int width() {
        return first.length;
    }

    float scale() {
        return scale;
    }

    /** The most that this side's rounding, and float arithmetic, add to the error of a cosine. */
    float error() {
        return error;
    }

    /** The JIT vectorizes this shape of loop on every JDK from 17 on, with no incubator module. */
    int dot(int[] packed, int offset) {
        int[] a = first;
        int[] b = second;
        int[] c = third;
        int[] d = fourth;
        int sum = 0;
        for (int i = 0; i < a.length; i++) {
            int four = packed[offset + i];
            sum += (four << 24 >> 24) * a[i]
                    + (four << 16 >> 24) * b[i]
                    + (four << 8 >> 24) * c[i]
                    + (four >> 24) * d[i];
        }
        return sum;
    }
}
