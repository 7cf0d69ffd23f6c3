package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A table of what each signal adds to each candidate. The order and the explanations are both read from it. */
final class Scores {
    private static final Comparator<Ranked> BEST_FIRST = Comparator.comparingDouble(Ranked::score)
            .reversed()
            .thenComparing(
                    Ranked::candidate,
                    Comparator.comparingDouble(Candidate::distance).thenComparing(Candidate.NEWEST_FIRST));

    private final List<Candidate> candidates;
    private final Map<Signal, double[]> columns = new EnumMap<>(Signal.class);
    private final boolean[] scored;

    Scores(List<Candidate> candidates) {
        this.candidates = candidates;
        this.scored = new boolean[candidates.size()];
    }

    /** A candidate to which nothing is ever added is no result. */
    void add(int candidate, Signal signal, double value) {
        columns.computeIfAbsent(signal, unused -> new double[scored.length])[candidate] += value;
        scored[candidate] = true;
    }

    List<Ranked> best(int limit) {
        double[] totals = new double[scored.length];
        for (double[] column : columns.values()) {
            for (int i = 0; i < totals.length; i++) {
                totals[i] += column[i];
            }
        }
        double least = least(totals, limit);
        List<Ranked> ranked = new ArrayList<>();
        for (int i = 0; i < totals.length; i++) {
            if (scored[i] && totals[i] >= least) {
                ranked.add(new Ranked(candidates.get(i), totals[i]));
            }
        }
        ranked.sort(BEST_FIRST);
        return List.copyOf(ranked.subList(0, Math.min(limit, ranked.size())));
    }

    /** The lowest total that can be among the first {@code limit}. Sorting numbers is far quicker than sorting results. */
    private double least(double[] totals, int limit) {
        if (limit == 0 || limit >= totals.length) {
            return Double.NEGATIVE_INFINITY;
        }
        double[] rising = new double[totals.length];
        Arrays.setAll(rising, i -> scored[i] ? totals[i] : Double.NEGATIVE_INFINITY);
        Arrays.sort(rising);
        return rising[rising.length - limit];
    }

    Map<RecordId, Map<Signal, Double>> explain() {
        Map<RecordId, Map<Signal, Double>> explanations = new HashMap<>();
        for (int i = 0; i < scored.length; i++) {
            Map<Signal, Double> signals = new EnumMap<>(Signal.class);
            for (var column : columns.entrySet()) {
                if (column.getValue()[i] != 0) {
                    signals.put(column.getKey(), column.getValue()[i]);
                }
            }
            explanations.put(candidates.get(i).id(), Collections.unmodifiableMap(signals));
        }
        return explanations;
    }
}
