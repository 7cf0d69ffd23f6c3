package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Pool;
import java.util.List;

/** What a {@link Pool} says of all its selected rows, summed over the indexes that hold them. */
final class Statistics {
    private final int[] rowsWithTerm;
    private final double[] idfs;
    private long distances;
    private double distanceSum;
    private double distanceSquares;

    private long rows;
    private long words;

    Statistics(int terms) {
        rowsWithTerm = new int[terms];
        idfs = new double[terms];
    }

    void add(int moreRows, long moreWords, int[] moreRowsWithTerm) {
        rows += moreRows;
        words += moreWords;
        for (int term = 0; term < idfs.length; term++) {
            rowsWithTerm[term] += moreRowsWithTerm[term];
            idfs[term] = Bm25.idf(rows, rowsWithTerm[term]);
        }
    }

    void addDistances(double[] values) {
        for (double value : values) {
            if (!Double.isNaN(value)) {
                distances++;
                distanceSum += value;
                distanceSquares += value * value;
            }
        }
    }

    double idf(int term) {
        return idfs[term];
    }

    double meanWords() {
        return rows == 0 ? 0 : (double) words / rows;
    }

    Pool poolOf(List<Candidate> candidates) {
        return new Pool(
                candidates, rows, meanWords(), rowsWithTerm, Pool.Spread.of(distances, distanceSum, distanceSquares));
    }
}
