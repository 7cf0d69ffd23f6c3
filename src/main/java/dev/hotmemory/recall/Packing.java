package dev.hotmemory.recall;

import dev.hotmemory.backend.Ranked;
import dev.hotmemory.value.Ranking;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides who gets room in the block first, so that one long turn does not push out several that are nearly as good. */
final class Packing {
    private static final double FREE_LENGTH = 250;
    private static final double LENGTH_WEIGHT = 2;

    private Packing() {}

    /**
     * The positions of the results, in the order in which to offer them. Only turns change places, and never the best.
     *
     * @param ranking what gave the scores, or null if the reranker did
     */
    static List<Integer> order(List<Ranked> results, @Nullable Ranking ranking) {
        List<Integer> order =
                new ArrayList<>(IntStream.range(0, results.size()).boxed().toList());
        if (ranking != Ranking.HYBRID && ranking != Ranking.TEXT) {
            return order; // Other scores are not log-odds, and cannot be weighed against a length.
        }
        List<Integer> turns = order.stream()
                .filter(position -> results.get(position).candidate().conversation() != null)
                .skip(1)
                .toList();
        List<Integer> byValue = turns.stream()
                .sorted(Comparator.comparingDouble(position -> -value(results.get(position))))
                .toList();
        for (int i = 0; i < turns.size(); i++) {
            order.set(turns.get(i), byValue.get(i));
        }
        return order;
    }

    private static double value(Ranked turn) {
        return turn.score()
                - LENGTH_WEIGHT * Math.log(Math.max(1, turn.candidate().length() / FREE_LENGTH));
    }
}
