package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Terms;
import java.util.List;
import java.util.stream.IntStream;

/** The candidates' BM25 scores, term by term, scaled so that the best candidate has at most 1 in all. */
final class WordMatch {
    /**
     * A candidate scores 1 only if it has this share of the query's weight. Otherwise one common word would count as a
     * perfect match wherever no row has a better one.
     */
    private static final double CONVINCING_SHARE = 0.66;

    private final double meanWords;
    private final double[][] byTerm;
    private final double[] totals;
    private final double unit;

    WordMatch(List<String> terms, List<Pool> pools, List<Candidate> candidates) {
        long rows = 0;
        double words = 0;
        long[] rowsWith = new long[terms.size()];
        for (Pool pool : pools) {
            rows += pool.size();
            words += pool.size() * pool.meanWords();
            for (int term = 0; term < pool.documentFrequencies().length; term++) {
                rowsWith[term] += pool.documentFrequencies()[term];
            }
        }
        meanWords = words / Math.max(rows, 1);

        double[] idf = new double[terms.size()];
        double queryWeight = 0;
        for (int term = 0; term < idf.length; term++) {
            idf[term] = Bm25.idf(rows, Math.min(rows, rowsWith[term]));
            queryWeight += Terms.isWord(terms.get(term)) ? idf[term] : 0;
        }

        int[] present = IntStream.range(0, idf.length)
                .filter(term -> rowsWith[term] > 0)
                .toArray();
        byTerm = new double[candidates.size()][present.length];
        totals = new double[candidates.size()];
        double best = 0;
        for (int i = 0; i < totals.length; i++) {
            Candidate candidate = candidates.get(i);
            for (int column = 0; column < present.length; column++) {
                int frequency = candidate.termFrequencies()[present[column]];
                if (frequency > 0) {
                    byTerm[i][column] = idf[present[column]] * Bm25.saturation(frequency, candidate.words(), meanWords);
                    totals[i] += byTerm[i][column];
                }
            }
            best = Math.max(best, totals[i]);
        }
        unit = best == 0 ? 1 : Math.max(best, CONVINCING_SHARE * queryWeight);
    }

    double meanWords() {
        return meanWords;
    }

    double of(int candidate) {
        return totals[candidate] / unit;
    }

    /** Starts with a candidate's own terms. */
    Borrowing borrowing(int candidate) {
        return new Borrowing(byTerm[candidate].clone());
    }

    /** What a candidate gains if each term counts where it is strongest: in itself, or in a turn that lends it. */
    final class Borrowing {
        private final double[] strongest;
        private double gain;

        private Borrowing(double[] own) {
            strongest = own;
        }

        void from(int lender, double share) {
            if (totals[lender] == 0) {
                return;
            }
            for (int column = 0; column < strongest.length; column++) {
                double lent = share * byTerm[lender][column];
                if (lent > strongest[column]) {
                    gain += lent - strongest[column];
                    strongest[column] = lent;
                }
            }
        }

        double gain() {
            return gain / unit;
        }
    }
}
