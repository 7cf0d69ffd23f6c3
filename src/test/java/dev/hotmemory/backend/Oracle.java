package dev.hotmemory.backend;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What the backend should answer, worked out from a list of rows in the plainest way. */
final class Oracle {
    final Map<RecordKey, List<Row>> keys = new HashMap<>();

    Stream<Row> rows() {
        return keys.values().stream().flatMap(List::stream);
    }

    Stream<MemoryRecord> records() {
        return rows().map(Row::record);
    }

    List<Row> selected(Selection selection, boolean episodes) {
        return keys.values().stream()
                .filter(revisions -> !last(revisions).record().isLapsed(selection.now()))
                .flatMap(revisions -> revisionAt(revisions, selection.asOf()).stream())
                .filter(row -> selection.covers(row.record().scope())
                        && selection.filter().matches(row.record()))
                .filter(row -> row.record().isEpisode() == episodes)
                .toList();
    }

    private static Optional<Row> revisionAt(List<Row> revisions, Instant asOf) {
        if (asOf == null) {
            return Optional.of(last(revisions));
        }
        return revisions.stream()
                .filter(row -> !begins(row.record()).isAfter(asOf))
                .reduce((lower, higher) -> higher)
                .filter(row -> row.record().validUntil() == null
                        || row.record().validUntil().isAfter(asOf));
    }

    private static Instant begins(MemoryRecord record) {
        return requireNonNullElse(record.validFrom(), record.revision() == 1 ? Instant.MIN : record.createdAt());
    }

    /** Every row of a pool with its exact signals. */
    static List<Candidate> scored(List<Row> pool, Search search) {
        List<Terms> terms = pool.stream().map(row -> Terms.of(row.record())).toList();
        double meanWords = terms.stream().mapToInt(Terms::words).average().orElse(0);
        List<Candidate> scored = new ArrayList<>();
        int[] rowsWithTerm = rowsWithTerm(pool, search);
        for (int i = 0; i < pool.size(); i++) {
            int[] frequencies = terms.get(i).frequenciesOf(search.terms());
            double score = 0;
            for (int term = 0; term < frequencies.length; term++) {
                score += Bm25.idf(pool.size(), rowsWithTerm[term])
                        * Bm25.saturation(frequencies[term], terms.get(i).words(), meanWords);
            }
            Row row = pool.get(i);
            scored.add(Candidate.of(
                    row.record(),
                    distance(search, row.vector()),
                    distance(search, row.cueVector()),
                    score,
                    terms.get(i).words(),
                    frequencies));
        }
        return scored;
    }

    static int[] rowsWithTerm(List<Row> pool, Search search) {
        var counts = new int[search.terms().size()];
        for (Row row : pool) {
            int[] frequencies = Terms.of(row.record()).frequenciesOf(search.terms());
            Arrays.setAll(counts, term -> counts[term] + Math.min(1, frequencies[term]));
        }
        return counts;
    }

    /** The union of a search's lists. */
    static Set<RecordId> candidates(List<Candidate> scored, Search search) {
        List<Candidate> nearest = best(scored, Candidate::distance, search);
        List<Candidate> text = best(scored, row -> row.textScore() > 0 ? -row.textScore() : Double.NaN, search);
        List<Candidate> cues =
                search.ranking() == Ranking.VECTOR ? List.of() : best(scored, Candidate::cueDistance, search);
        List<Candidate> seeds = Stream.of(nearest, text)
                .flatMap(list -> list.stream().limit(search.seeds()))
                .toList();
        List<Candidate> around = scored.stream()
                .filter(row -> row.conversation() != null
                        && seeds.stream()
                                .anyMatch(seed -> row.conversation().equals(seed.conversation())
                                        && row.id().scope().equals(seed.id().scope())
                                        && Math.abs(row.place() - seed.place()) <= search.radius()))
                .toList();
        return Stream.of(nearest, text, cues, around)
                .flatMap(List::stream)
                .map(Candidate::id)
                .collect(Collectors.toSet());
    }

    private static List<Candidate> best(List<Candidate> scored, ToDoubleFunction<Candidate> cost, Search search) {
        return scored.stream()
                .filter(row -> !Double.isNaN(cost.applyAsDouble(row)))
                .sorted(Comparator.comparingDouble(cost)
                        .thenComparing(
                                search.ranking() == Ranking.VECTOR
                                        ? Candidate.NEWEST_FIRST
                                        : Comparator.comparing(Candidate::id)))
                .limit(search.depth())
                .toList();
    }

    private static double distance(Search search, float[] vector) {
        return vector == null || search.vector() == null ? Double.NaN : Vectors.distance(search.vector(), vector);
    }

    static Row last(List<Row> revisions) {
        return revisions.get(revisions.size() - 1);
    }
}
