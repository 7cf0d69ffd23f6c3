package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says which candidates a ranking needs, and orders them. */
public final class Ranker {
    private static final int FUSION_OFFSET = 60;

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
        int depth = ranking == Ranking.VECTOR ? limit : (int) Math.min(Integer.MAX_VALUE, Math.max(100, 10L * limit));
        return new Search(
                selection, ranking, query, Terms.ofQuery(query, ranking), vector, limit, apart, depth, 0, 0, states);
    }

    /** The best {@code search.limit()} results; if the pools are ranked apart, that many of each, the knowledge first. */
    public static List<Ranked> rank(Search search, Found found) {
        if (!search.apart()) {
            return rank(search, List.of(found.knowledge(), found.episodes()));
        }
        return Stream.of(found.knowledge(), found.episodes())
                .flatMap(pool -> rank(search, List.of(pool)).stream())
                .toList();
    }

    private static List<Ranked> rank(Search search, List<Pool> pools) {
        List<Candidate> all =
                pools.stream().flatMap(pool -> pool.candidates().stream()).toList();
        Map<RecordId, Double> scores = new HashMap<>();
        if (search.ranking() == Ranking.VECTOR) {
            all.stream().filter(c -> !Double.isNaN(c.distance())).forEach(c -> scores.put(c.id(), 1 - c.distance()));
        } else {
            fuse(all, Candidate::distance, search.depth(), scores);
            fuse(all, Candidate::cueDistance, search.depth(), scores);
            for (Pool pool : pools) {
                fuse(pool.candidates(), c -> c.textScore() > 0 ? -c.textScore() : Double.NaN, search.depth(), scores);
            }
        }
        return all.stream()
                .filter(c -> scores.containsKey(c.id()))
                .map(c -> new Ranked(c, scores.getOrDefault(c.id(), 0.0)))
                .sorted(Comparator.comparingDouble(Ranked::score)
                        .reversed()
                        .thenComparing(
                                Ranked::candidate,
                                Comparator.comparingDouble(Candidate::distance).thenComparing(Candidate.NEWEST_FIRST)))
                .limit(search.limit())
                .toList();
    }

    private static void fuse(
            List<Candidate> candidates, ToDoubleFunction<Candidate> cost, int depth, Map<RecordId, Double> scores) {
        List<Candidate> arm = candidates.stream()
                .filter(c -> !Double.isNaN(cost.applyAsDouble(c)))
                .sorted(Comparator.comparingDouble(cost).thenComparing(Candidate::id))
                .limit(depth)
                .toList();
        for (int i = 0; i < arm.size(); i++) {
            scores.merge(arm.get(i).id(), 1.0 / (FUSION_OFFSET + i + 1), Double::sum);
        }
    }
}
