package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntPredicate;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Makes candidates of the rows of a {@link SearchSql}, scoring their text as the other backends do. */
final class Pools {
    private final Search search;
    private final Needles needles;
    private final List<Cells> rows;
    private final List<MemoryRecord> records;
    private final List<Terms> terms;
    private final List<int[]> frequencies;

    /** Every row carries the statistics of its pool. */
    private final Cells totals;

    private Pools(Search search, Needles needles, List<Cells> rows) {
        this.search = search;
        this.needles = needles;
        this.rows = rows;
        this.records = rows.stream().map(Rows::record).toList();
        this.terms = records.stream().map(Terms::of).toList();
        this.frequencies =
                terms.stream().map(row -> row.frequenciesOf(search.terms())).toList();
        this.totals = rows.get(0);
    }

    static Pool of(Search search, Needles needles, List<Cells> rows) {
        if (rows.isEmpty()) {
            return new Pool(List.of(), 0, 0, new int[search.terms().size()], Pool.Spread.NONE);
        }
        if (SearchSql.ranksInEngine(search)) {
            List<Candidate> candidates =
                    rows.stream().map(row -> asScored(search, row)).toList();
            return new Pool(candidates, rows.size(), 0, new int[search.terms().size()], Pool.Spread.NONE);
        }
        return new Pools(search, needles, rows).rescored();
    }

    /** The rows of an answer, in order. */
    static List<Ranked> ranked(Search search, List<Cells> rows) {
        Comparator<Cells> byPosition = Comparator.comparingLong(row -> row.number("position"));
        Stream<Cells> ordered = Table.RECORDS.stream()
                .flatMap(table -> SearchSql.rowsOf(table, rows).stream().sorted(byPosition));
        return (search.apart() ? ordered : ordered.sorted(byPosition))
                .map(row -> new Ranked(asScored(search, row), row.real("score")))
                .toList();
    }

    private static Candidate asScored(Search search, Cells row) {
        MemoryRecord record = Rows.record(row);
        Terms terms = Terms.of(record);
        double text = row.isNull("text_score") ? 0 : row.real("text_score");
        return Candidate.of(
                record,
                row.real("distance"),
                row.real("cue_distance"),
                text,
                terms.words(),
                terms.frequenciesOf(search.terms()));
    }

    private Pool rescored() {
        long size = totals.number("size");
        double meanWords = meanWords();
        int[] having =
                IntStream.range(0, search.terms().size()).map(this::rowsWith).toArray();
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            int words = terms.get(i).words();
            double score = 0;
            for (int t = 0; t < having.length; t++) {
                score += Bm25.idf(size, having[t]) * Bm25.saturation(frequencies.get(i)[t], words, meanWords);
            }
            Cells row = rows.get(i);
            candidates.add(Candidate.of(
                    records.get(i), row.real("distance"), row.real("cue_distance"), score, words, frequencies.get(i)));
        }
        return new Pool(
                shortlist(candidates),
                size,
                meanWords,
                having,
                Pool.Spread.of(
                        totals.number("distances"), totals.real("distance_sum"), totals.real("distance_squares")));
    }

    /** The pool's mean length in characters, at the fetched rows' words to a character. */
    private double meanWords() {
        double words = terms.stream().mapToLong(Terms::words).sum();
        double length = records.stream()
                .mapToLong(record -> Text.length(record.content()))
                .sum();
        return totals.real("mean_length") * words / length;
    }

    /** Counts the term in the fetched rows, and takes its needle to be as often right and wrong in the rest. */
    private int rowsWith(int term) {
        int needle = needles.ofTerm().get(term);
        IntPredicate matched = row -> (rows.get(row).number("matches") >> needle & 1) == 1;
        long fetchedMatches = IntStream.range(0, rows.size()).filter(matched).count();
        long otherMatches = totals.number("df" + needle) - fetchedMatches;
        long otherMisses = totals.number("size") - rows.size() - otherMatches;
        double right = fetchedMatches == 0 ? 1 : (double) fetchedWith(term, matched) / fetchedMatches;
        double missed = (double) fetchedWith(term, matched.negate()) / Math.max(1, rows.size() - fetchedMatches);
        return (int) (fetchedWith(term, row -> true) + Math.round(otherMatches * right + otherMisses * missed));
    }

    private long fetchedWith(int term, IntPredicate among) {
        return IntStream.range(0, rows.size())
                .filter(row -> frequencies.get(row)[term] > 0 && among.test(row))
                .count();
    }

    /** Drops the surplus, so that what is ranked is what a {@link Search} asks for. */
    private List<Candidate> shortlist(List<Candidate> fetched) {
        List<Candidate> nearest = best(fetched, Candidate::distance);
        List<Candidate> matching = best(fetched, c -> c.textScore() > 0 ? -c.textScore() : Double.NaN);
        Set<RecordId> listed = Stream.of(nearest, matching, best(fetched, Candidate::cueDistance))
                .flatMap(list -> list.stream().map(Candidate::id))
                .collect(Collectors.toSet());
        List<Candidate> seeds = Stream.of(nearest, matching)
                .flatMap(list -> list.stream().limit(search.seeds()))
                .filter(seed -> seed.conversation() != null)
                .toList();
        return fetched.stream()
                .filter(c -> listed.contains(c.id()) || seeds.stream().anyMatch(seed -> isNear(seed, c)))
                .toList();
    }

    private List<Candidate> best(List<Candidate> candidates, ToDoubleFunction<Candidate> cost) {
        return candidates.stream()
                .filter(c -> !Double.isNaN(cost.applyAsDouble(c)))
                .sorted(Comparator.comparingDouble(cost).thenComparing(Candidate::id))
                .limit(search.depth())
                .toList();
    }

    private boolean isNear(Candidate seed, Candidate other) {
        return Math.abs(seed.place() - other.place()) <= search.radius()
                && Objects.equals(seed.conversation(), other.conversation())
                && seed.id().scope().equals(other.id().scope());
    }
}
