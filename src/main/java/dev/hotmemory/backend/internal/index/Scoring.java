package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import java.util.Arrays;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The rows of one index view that a search selects, and their signals by slot. */
final class Scoring {
    static final int KNOWLEDGE = 0;
    static final int EPISODES = 1;
    static final int POOLS = 2;

    private static final byte UNSELECTED = -1;
    private static final int HINTED_TERMS = Integer.SIZE / 2;
    private static final int LARGEST_HINT = 3;

    private final ScopeIndex.View view;
    private final Search search;
    private final byte[] pools;
    private final int[][] slots = new int[POOLS][];
    private final Postings.Run[] postings;
    /** By slot, two bits for each of the first terms: its frequency, up to 3. That spares most look-ups of one. */
    private final int[] termHints;

    private float @Nullable [] distances;
    private float @Nullable [] cueDistances;

    Scoring(ScopeIndex.View view, Search search) {
        this.view = view;
        this.search = search;
        this.pools = new byte[view.size()];
        this.postings = search.terms().stream()
                .map(term -> view.terms().of(term, view.size()))
                .toArray(Postings.Run[]::new);
        this.termHints = new int[postings.length == 0 ? 0 : view.size()];
        for (int term = 0; term < Math.min(postings.length, HINTED_TERMS); term++) {
            for (int i = 0; i < postings[term].size(); i++) {
                termHints[postings[term].slot(i)] |= Math.min(postings[term].value(i), LARGEST_HINT) << (2 * term);
            }
        }
        select(search.selection());
    }

    @SuppressWarnings("EnumOrdinal") // It is never stored.
    private void select(Selection selection) {
        Filter filter = selection.filter();
        var poolOfKind = new byte[Kind.values().length];
        Arrays.fill(poolOfKind, UNSELECTED);
        filter.kinds()
                .forEach(kind -> poolOfKind[kind.ordinal()] = (byte) (kind == Kind.EPISODE ? EPISODES : KNOWLEDGE));
        boolean filtered = filter.subject() != null
                || filter.actor() != null
                || !filter.tags().isEmpty()
                || !filter.ranges().isEmpty();
        boolean dated = selection.asOf() != null;
        long asOf = Micros.of(selection.asOf());
        long now = Micros.now(selection.now());
        int selected = 0;
        int episodes = 0;
        for (int slot = 0; slot < pools.length; slot++) {
            byte pool = poolOfKind[view.kinds()[slot]];
            boolean seen = pool != UNSELECTED
                    && view.removals()[slot] > view.version()
                    && view.lapses()[slot] > now
                    && (!dated || (view.docs()[slot].from() <= asOf && asOf < view.docs()[slot].until()))
                    && (!filtered || filter.matches(view.docs()[slot].record()));
            pools[slot] = seen ? pool : UNSELECTED;
            selected += seen ? 1 : 0;
            episodes += seen ? pool : 0;
        }
        slots[KNOWLEDGE] = slotsOf(KNOWLEDGE, selected - episodes);
        slots[EPISODES] = slotsOf(EPISODES, episodes);
    }

    private int[] slotsOf(int pool, int count) {
        var found = new int[count];
        for (int slot = 0, next = 0; next < count; slot++) {
            if (pools[slot] == pool) {
                found[next++] = slot;
            }
        }
        return found;
    }

    ScopeIndex.View view() {
        return view;
    }

    /** The selected slots of a pool, rising. */
    int[] slots(int pool) {
        return slots[pool];
    }

    /** Adds the pool's rows to the statistics of BM25. */
    void count(int pool, Statistics statistics) {
        long words = 0;
        for (int slot : slots[pool]) {
            words += view.words()[slot];
        }
        var rowsWithTerm = new int[postings.length];
        for (int term = 0; term < postings.length; term++) {
            for (int i = 0; i < postings[term].size(); i++) {
                rowsWithTerm[term] += pools[postings[term].slot(i)] == pool ? 1 : 0;
            }
        }
        statistics.add(slots[pool].length, words, rowsWithTerm);
    }

    /** Compares every vector with the query. */
    void measure(Probe probe, Workers helpers) {
        distances = view.vectors().distances(probe, view.size(), helpers);
        if (search.ranking() != Ranking.VECTOR) {
            cueDistances = view.cueVectors().distances(probe, view.size(), helpers);
        }
    }

    /** The approximate distances of a pool's rows, in the order of {@link #slots}; empty if none has a vector. */
    double[] distances(int pool, boolean ofCues) {
        float[] bySlot = ofCues ? cueDistances : distances;
        if (bySlot == null) {
            return new double[0];
        }
        int[] rows = slots[pool];
        var found = new double[rows.length];
        for (int i = 0; i < rows.length; i++) {
            found[i] = bySlot[rows[i]];
        }
        return found;
    }

    /** The BM25 scores of a pool's rows, in the order of {@link #slots}. */
    double[] textScores(int pool, Statistics statistics) {
        var bySlot = new double[pools.length];
        for (int term = 0; term < postings.length; term++) {
            Postings.Run run = postings[term];
            double idf = statistics.idf(term);
            double meanWords = statistics.meanWords();
            for (int i = 0; i < run.size(); i++) {
                int slot = run.slot(i);
                if (pools[slot] == pool) {
                    bySlot[slot] += idf * Bm25.saturation(run.value(i), view.words()[slot], meanWords);
                }
            }
        }
        int[] rows = slots[pool];
        for (int i = 0; i < rows.length; i++) {
            bySlot[i] = bySlot[rows[i]];
        }
        return rows.length == bySlot.length ? bySlot : Arrays.copyOf(bySlot, rows.length);
    }

    /** Every signal of one row. */
    Scored score(int slot, Statistics statistics) {
        int words = view.words()[slot];
        var frequencies = new int[postings.length];
        double textScore = 0;
        for (int term = 0; term < postings.length; term++) {
            int hint = term < HINTED_TERMS ? (termHints[slot] >>> (2 * term)) & LARGEST_HINT : LARGEST_HINT;
            frequencies[term] = hint < LARGEST_HINT ? hint : postings[term].valueAt(slot);
            if (frequencies[term] > 0) {
                textScore += statistics.idf(term) * Bm25.saturation(frequencies[term], words, statistics.meanWords());
            }
        }
        return new Scored(
                view.docs()[slot], at(distances, slot), at(cueDistances, slot), textScore, words, frequencies);
    }

    /** Visits the slots of the selected turns at these places. */
    void forTurns(Lookup.Turns turns, IntConsumer visit) {
        int length = ScopeIndex.RUN_OF_TURNS;
        for (long run = Math.floorDiv(turns.first(), length); run <= Math.floorDiv(turns.last(), length); run++) {
            Postings.Run found =
                    view.turns().of(new ScopeIndex.RunOfTurns(turns.scope(), turns.conversation(), run), view.size());
            for (int i = 0; i < found.size(); i++) {
                long place = run * length + found.value(i);
                if (pools[found.slot(i)] == EPISODES && turns.first() <= place && place <= turns.last()) {
                    visit.accept(found.slot(i));
                }
            }
        }
    }

    private static double at(float @Nullable [] distances, int slot) {
        return distances == null ? Double.NaN : distances[slot];
    }
}
