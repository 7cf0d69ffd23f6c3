package dev.hotmemory.backend;

import java.util.List;

/**
 * The candidates of one pool, in any order, with statistics over all of its selected rows and no others. A backend that
 * cannot compute a statistic estimates it. Only {@code HYBRID} and {@code TEXT} read statistics.
 *
 * @param size how many rows were selected
 * @param meanWords their mean {@link Terms#words()}
 * @param documentFrequencies for each term of the search, how many of them have it
 * @param distance the spread of their content distances, among those that have a vector
 */
@SuppressWarnings("ArrayRecordComponent") // Pools are never compared.
public record Pool(
        List<Candidate> candidates, long size, double meanWords, int[] documentFrequencies, Spread distance) {
    public static final Pool EMPTY = new Pool(List.of(), 0, 0, new int[0], Spread.NONE);

    /** A mean and a population standard deviation. */
    public record Spread(double mean, double deviation) {
        public static final Spread NONE = new Spread(0, 0);

        public static Spread of(long count, double sum, double sumOfSquares) {
            double mean = count == 0 ? 0 : sum / count;
            return count == 0 ? NONE : new Spread(mean, Math.sqrt(Math.max(0, sumOfSquares / count - mean * mean)));
        }
    }
}
