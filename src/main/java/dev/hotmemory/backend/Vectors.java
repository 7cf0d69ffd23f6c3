package dev.hotmemory.backend;

/** Exact vector arithmetic. */
public final class Vectors {
    private Vectors() {}

    /** One minus the cosine, from 0 to 2. */
    public static double distance(float[] a, float[] b) {
        double dot = 0;
        double aa = 0;
        double bb = 0;
        for (int i = 0; i < a.length; i++) {
            dot += (double) a[i] * b[i];
            aa += (double) a[i] * a[i];
            bb += (double) b[i] * b[i];
        }
        return Math.max(0, Math.min(2, 1 - dot / Math.sqrt(aa * bb)));
    }
}
