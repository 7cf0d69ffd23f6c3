package dev.hotmemory.backend.internal.index;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.Ranking;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.ObjIntConsumer;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One search under way. It is shown each index view twice, to count and then to rank, and keeps only the best rows. */
public final class IndexSearch {
    private static final int RESCORED_PER_READ = 256;

    /** Indexes of this size are searched in about a quarter of a millisecond. */
    private static final long BRIEF_BYTES = 8 << 20;

    private static final int BRIEF_DEPTH = 100;

    private final Search search;
    private final StoredVectors stored;
    private final Workers helpers;
    private final @Nullable Probe probe;
    private final boolean exact;
    private final List<Lists> pools;

    public IndexSearch(Search search, StoredVectors stored, Workers helpers) {
        this.search = search;
        this.stored = stored;
        this.helpers = helpers;
        this.probe = search.vector() == null ? null : new Probe(search.vector());
        this.exact = probe != null && (search.ranking() == Ranking.VECTOR || search.ranking() == Ranking.FUSED);
        this.pools = List.of(new Lists(Scoring.KNOWLEDGE), new Lists(Scoring.EPISODES));
    }

    /** Whether a search of these indexes is not worth a change of threads. */
    public static boolean isBrief(Search search, List<ScopeIndex.View> views) {
        return search.depth() <= BRIEF_DEPTH
                && views.stream().mapToLong(ScopeIndex.View::bytes).sum() <= BRIEF_BYTES;
    }

    /** Runs it, once, on indexes that hold all of its rows. The states are passed on as they are. */
    public Found run(List<ScopeIndex.View> views, List<State> states) {
        List<Scoring> indexed = views.stream().map(this::select).toList();
        indexed.forEach(this::count);
        indexed.forEach(this::rank);
        List<Lookup.Turns> around = aroundSeeds();
        indexed.forEach(scoring -> addTurns(scoring, around));
        return found(states);
    }

    boolean hasTerms() {
        return !search.terms().isEmpty();
    }

    boolean hasVector() {
        return probe != null;
    }

    Found found(List<State> states) {
        return new Found(
                pools.get(Scoring.KNOWLEDGE).toPool(),
                pools.get(Scoring.EPISODES).toPool(),
                states);
    }

    Scoring select(ScopeIndex.View view) {
        var scoring = new Scoring(view, search);
        if (probe != null) {
            scoring.measure(probe, helpers);
        }
        return scoring;
    }

    /** Counts without comparing any vector. */
    void countOnly(ScopeIndex.View view) {
        count(new Scoring(view, search));
    }

    void count(Scoring scoring) {
        for (Lists lists : pools) {
            if (scoring.slots(lists.pool).length > 0) {
                scoring.count(lists.pool, lists.statistics);
            }
        }
    }

    void rank(Scoring scoring) {
        for (Lists lists : pools) {
            if (scoring.slots(lists.pool).length > 0 && search.depth() > 0) {
                lists.rank(scoring);
            }
        }
    }

    /** The places around the best turns. */
    List<Lookup.Turns> aroundSeeds() {
        if (search.seeds() == 0 || search.radius() == 0) {
            return List.of();
        }
        Lists episodes = pools.get(Scoring.EPISODES);
        List<Lookup.Turns> around = new ArrayList<>();
        for (Shortlist list : List.of(episodes.nearest, episodes.bestText)) {
            for (Scored seed : list.best(search.seeds())) {
                Place place = seed.doc.place();
                if (place != null) {
                    around.add(new Lookup.Turns(
                            seed.record().scope(),
                            place.conversation(),
                            place.number() - search.radius(),
                            place.number() + search.radius()));
                }
            }
        }
        return around;
    }

    void addTurns(Scoring scoring, List<Lookup.Turns> places) {
        Lists episodes = pools.get(Scoring.EPISODES);
        Map<RecordKey, Scored> candidates = episodes.candidates();
        for (Lookup.Turns turns : places) {
            scoring.forTurns(
                    turns,
                    slot -> candidates.computeIfAbsent(
                            RecordKey.of(scoring.view().docs()[slot].record().id()),
                            key -> scoring.score(slot, episodes.statistics)));
        }
    }

    /** Goes through {@code count} items, giving up the snapshot now and then. */
    private void withStored(int count, ObjIntConsumer<Function<Revision, @Nullable Row>> step) {
        for (int start = 0; start < count; start += RESCORED_PER_READ) {
            IntStream some = IntStream.range(start, Math.min(count, start + RESCORED_PER_READ));
            stored.reading(reader -> some.forEach(i -> step.accept(reader, i)));
        }
    }

    /** The lists of one pool. */
    private final class Lists {
        private final int pool;
        private final Statistics statistics = new Statistics(search.terms().size());
        private final Shortlist nearest = shortlist(Scored::distance);
        private final Shortlist nearestCues = shortlist(Scored::cueDistance);
        private final Shortlist bestText = shortlist(row -> -row.textScore);
        private @Nullable Map<RecordKey, Scored> candidates;

        Lists(int pool) {
            this.pool = pool;
        }

        private Shortlist shortlist(ToDoubleFunction<Scored> cost) {
            return new Shortlist(
                    search.depth(),
                    cost,
                    search.ranking() == Ranking.VECTOR
                            ? MemoryRecord.NEWEST_FIRST
                            : Comparator.comparing(MemoryRecord::id));
        }

        void rank(Scoring scoring) {
            if (probe != null) {
                double[] distances = rankByDistance(scoring, false, probe, nearest);
                if (search.ranking() != Ranking.VECTOR) {
                    statistics.addDistances(distances);
                    rankByDistance(scoring, true, probe, nearestCues);
                }
            }
            if (hasTerms()) {
                double[] scores = scoring.textScores(pool, statistics);
                Arrays.setAll(scores, i -> scores[i] > 0 ? -scores[i] : Double.NaN);
                offerLowest(scoring, scores, bestText);
            }
        }

        private double[] rankByDistance(Scoring scoring, boolean ofCues, Probe query, Shortlist list) {
            double[] distances = scoring.distances(pool, ofCues);
            if (!exact) {
                offerLowest(scoring, distances, list);
                return distances;
            }
            VectorColumn column =
                    ofCues ? scoring.view().cueVectors() : scoring.view().vectors();
            // No row whose error could put it on the list is passed over, so the list is that of an exact scan.
            int[] close = Lowest.positions(distances, search.depth(), 2 * (column.maxError() + query.error()));
            withStored(close.length, (reader, i) -> {
                int slot = scoring.slots(pool)[close[i]];
                if (list.admits(
                        distances[close[i]] - column.error(slot) - query.error(),
                        scoring.view().docs()[slot])) {
                    Scored row = scoring.score(slot, statistics);
                    row.rescore(reader, requireNonNull(search.vector()));
                    list.offer(row);
                }
            });
            return distances;
        }

        private void offerLowest(Scoring scoring, double[] costs, Shortlist list) {
            for (int position : Lowest.positions(costs, search.depth(), 0)) {
                int slot = scoring.slots(pool)[position];
                if (list.admits(costs[position], scoring.view().docs()[slot])) {
                    list.offer(scoring.score(slot, statistics));
                }
            }
        }

        /** The union of the lists, once all views are ranked. */
        Map<RecordKey, Scored> candidates() {
            if (candidates == null) {
                candidates = new HashMap<>(8 * nearest.rows().size());
                for (Shortlist list : List.of(nearest, nearestCues, bestText)) {
                    for (Scored row : list.rows()) {
                        candidates.putIfAbsent(RecordKey.of(row.record().id()), row);
                    }
                }
            }
            return candidates;
        }

        Pool toPool() {
            List<Scored> rows = List.copyOf(candidates().values());
            if (exact && search.ranking() == Ranking.FUSED) {
                withStored(rows.size(), (reader, i) -> rows.get(i).rescore(reader, requireNonNull(search.vector())));
            }
            return statistics.poolOf(rows.stream().map(Scored::candidate).toList());
        }
    }
}
