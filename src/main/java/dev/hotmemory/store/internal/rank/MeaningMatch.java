package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Pool;
import java.util.List;

/**
 * How near a candidate is to the query, on a scale that depends neither on the embedder nor on the size of the scope: 0
 * is the average row, and 1 is about where the nearest of that many rows would be by chance.
 */
final class MeaningMatch {
    /** Distances are only this exact, so a smaller spread is noise. */
    private static final double LEAST_DEVIATION = 0.01;

    private final double mean;
    private final double unit;

    MeaningMatch(List<Pool> pools) {
        long rows = 0;
        double sum = 0;
        double squares = 0;
        for (Pool pool : pools) {
            Pool.Spread spread = pool.distance();
            rows += pool.size();
            sum += pool.size() * spread.mean();
            squares += pool.size() * (spread.deviation() * spread.deviation() + spread.mean() * spread.mean());
        }
        Pool.Spread spread = Pool.Spread.of(rows, sum, squares);
        mean = spread.mean();
        unit = Math.max(spread.deviation(), LEAST_DEVIATION) * Math.sqrt(2 * Math.log((double) Math.max(rows, 2)));
    }

    /** By the nearer of its content and its cues; NaN if it has no vector. */
    double of(Candidate candidate) {
        boolean byCues = candidate.cueDistance() < candidate.distance();
        return (mean - (byCues ? candidate.cueDistance() : candidate.distance())) / unit;
    }
}
