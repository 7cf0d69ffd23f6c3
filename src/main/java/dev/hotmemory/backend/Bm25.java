package dev.hotmemory.backend;

/** The text score: a row's is the sum, over the query's terms, of {@link #idf} times {@link #saturation}. */
public final class Bm25 {
    public static final double K1 = 1.2;
    public static final double B = 0.75;

    private Bm25() {}

    public static double idf(long rows, long rowsWithTerm) {
        return Math.log(1 + (rows - rowsWithTerm + 0.5) / (rowsWithTerm + 0.5));
    }

    public static double saturation(double frequency, double words, double meanWords) {
        return frequency * (K1 + 1) / (frequency + K1 * (1 - B + B * words / Math.max(meanWords, 1)));
    }
}
