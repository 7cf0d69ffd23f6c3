package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Says which candidates a ranking needs, and orders them. */
public final class Ranker {
    private static final int FUSION_OFFSET = 60;

    // About 140 candidates a pool. Scoring every row of a scope instead finds no more evidence.
    private static final int DEPTH = 50;
    private static final int SEEDS = 15;
    private static final int RADIUS = 2;

    private Ranker() {}

    /** The search that finds the candidates for the best {@code limit} results. */
    public static Search search(
            Selection selection,
            Ranking ranking,
            String query,
            float @Nullable [] vector,
            int limit,
            boolean apart,
            List<StateKey> states) {
        int depth = switch (ranking) {
            case VECTOR -> limit;
            case FUSED -> (int) Math.min(Integer.MAX_VALUE, Math.max(100, 10L * limit));
            case HYBRID, TEXT -> Math.max(DEPTH, limit);
        };
        boolean context = ranking == Ranking.HYBRID || ranking == Ranking.TEXT;
        List<String> terms = Terms.ofQuery(query, ranking);
        return new Search(
                selection,
                ranking,
                query,
                terms,
                vector,
                limit,
                apart,
                depth,
                context ? SEEDS : 0,
                context ? RADIUS : 0,
                states);
    }

    /** The best {@code search.limit()} results; if the pools are ranked apart, that many of each, the knowledge first. */
    public static List<Ranked> rank(Search search, Found found) {
        List<Ranked> results = new ArrayList<>();
        for (List<Pool> pools : groups(search, found)) {
            results.addAll(score(search, pools).best(search.limit()));
        }
        return List.copyOf(results);
    }

    /** For each candidate, the signals that add up to its score in {@link #rank}, without those that are zero. */
    public static Map<RecordId, Map<Signal, Double>> explain(Search search, Found found) {
        Map<RecordId, Map<Signal, Double>> explanations = new HashMap<>();
        for (List<Pool> pools : groups(search, found)) {
            explanations.putAll(score(search, pools).explain());
        }
        return explanations;
    }

    private static List<List<Pool>> groups(Search search, Found found) {
        return search.apart()
                ? List.of(List.of(found.knowledge()), List.of(found.episodes()))
                : List.of(List.of(found.knowledge(), found.episodes()));
    }

    private static Scores score(Search search, List<Pool> pools) {
        List<Candidate> all = new ArrayList<>();
        pools.forEach(pool -> all.addAll(pool.candidates()));
        return switch (search.ranking()) {
            case VECTOR -> byDistance(all);
            case FUSED -> fused(all, search.depth());
            case HYBRID, TEXT -> Hybrid.score(search, pools, all);
        };
    }

    private static Scores byDistance(List<Candidate> all) {
        var scores = new Scores(all);
        for (int i = 0; i < all.size(); i++) {
            if (!Double.isNaN(all.get(i).distance())) {
                scores.add(i, Signal.MEANING, 1 - all.get(i).distance());
            }
        }
        return scores;
    }

    private static Scores fused(List<Candidate> all, int depth) {
        var scores = new Scores(all);
        fuse(all, Candidate::distance, depth, Signal.MEANING, scores);
        fuse(all, Candidate::cueDistance, depth, Signal.CUES, scores);
        // The BM25 scores of the two pools are not comparable, so each is a list of its own.
        fuse(all, c -> c.kind() == Kind.EPISODE ? Double.NaN : textCost(c), depth, Signal.WORDS, scores);
        fuse(all, c -> c.kind() == Kind.EPISODE ? textCost(c) : Double.NaN, depth, Signal.WORDS, scores);
        return scores;
    }

    private static double textCost(Candidate candidate) {
        return candidate.textScore() > 0 ? -candidate.textScore() : Double.NaN;
    }

    /** Ranks the candidates that have a cost, cheapest first, and adds their reciprocal ranks. */
    private static void fuse(
            List<Candidate> all, ToDoubleFunction<Candidate> cost, int depth, Signal signal, Scores scores) {
        List<Integer> arm = IntStream.range(0, all.size())
                .filter(i -> !Double.isNaN(cost.applyAsDouble(all.get(i))))
                .boxed()
                .sorted(Comparator.comparing(
                        all::get, Comparator.comparingDouble(cost).thenComparing(Candidate::id)))
                .limit(depth)
                .toList();
        for (int i = 0; i < arm.size(); i++) {
            scores.add(arm.get(i), signal, 1.0 / (FUSION_OFFSET + i + 1));
        }
    }
}
