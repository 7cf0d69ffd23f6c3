package dev.hotmemory.recall;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Ranked;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import dev.hotmemory.value.TimeRange;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The stages that change scores after ranking. Each takes results best first, facts before episodes, and returns them
 * so. A score stays the sum of its signals.
 */
final class Stages {
    private static final double NEUTRAL = 0.5;
    /** Being in the window that the caller named counts twice as much as being new. */
    private static final double WINDOW_WEIGHT = 2;

    private static final Comparator<Ranked> ORDER = Comparator.comparing(Stages::isEpisode)
            .thenComparing(Comparator.comparingDouble(Ranked::score).reversed());

    private final RecallQuery.Settings query;
    private final Instant now;

    Stages(RecallQuery.Settings query, Instant now) {
        this.query = query;
        this.now = requireNonNullElse(query.askedAt, requireNonNullElse(query.asOf, now));
    }

    /** Whether a result from beyond the limit could end up within it. */
    boolean reorder() {
        return query.reranker != null
                || query.window != null
                || query.recency != Recency.NONE
                || !query.floors.isEmpty();
    }

    /** One list from those of two searches, with each record's better score. */
    static List<Ranked> merge(List<Ranked> some, List<Ranked> more) {
        Set<RecordId> seen = new HashSet<>();
        return Stream.concat(some.stream(), more.stream())
                .sorted(ORDER)
                .filter(result -> seen.add(result.candidate().id()))
                .toList();
    }

    /** The first {@code limit} facts and the first {@code limit} episodes. */
    static List<Ranked> best(List<Ranked> results, int limit) {
        return Stream.concat(
                        results.stream().filter(result -> !isEpisode(result)).limit(limit),
                        results.stream().filter(Stages::isEpisode).limit(limit))
                .toList();
    }

    List<Ranked> aboveArmFloors(List<Ranked> results, Ranking ranking) {
        return query.floors.isEmpty()
                ? results
                : results.stream()
                        .filter(result ->
                                meets(Floor.SIMILARITY, 1 - result.candidate().distance()))
                        .filter(result -> ranking == Ranking.VECTOR
                                || meets(Floor.TEXT, result.candidate().textScore()))
                        .toList();
    }

    List<Ranked> rerank(List<Ranked> results, List<Double> scores) {
        if (scores.size() != results.size()) {
            throw new UnavailableException(
                    "The reranker gave " + scores.size() + " scores for " + results.size() + " texts");
        }
        boolean logits = scores.stream().anyMatch(score -> score < 0 || score > 1);
        return IntStream.range(0, results.size())
                .mapToObj(i -> {
                    double raw = scores.get(i);
                    double score = Double.isNaN(raw) ? 0 : logits ? 1 / (1 + Math.exp(-raw)) : raw;
                    return plus(new Ranked(results.get(i).candidate(), 0), Signal.RERANKER, score);
                })
                .filter(result -> meets(Floor.RERANKER, result.score()))
                .sorted(ORDER)
                .toList();
    }

    /**
     * Applies the boosts, the last floor and the limit.
     *
     * @param ranking what gave the scores, or null if the reranker did
     */
    List<Ranked> finish(List<Ranked> results, @Nullable Ranking ranking) {
        return best(
                results.stream()
                        .map(result -> boosted(result, ranking))
                        .filter(result -> meets(Floor.FINAL, result.score()))
                        .sorted(ORDER)
                        .toList(),
                query.wanted());
    }

    private Ranked boosted(Ranked result, @Nullable Ranking ranking) {
        Instant at = result.candidate().at();
        double span = boostSpan(ranking, result.score());
        Ranked boosted = result;
        if (at != null && query.recency != Recency.NONE) {
            boosted = plus(boosted, Signal.RECENCY, span * (query.recency.of(at, now) - NEUTRAL));
        }
        if (at != null && query.window != null) {
            boosted = plus(boosted, Signal.TIME_WINDOW, WINDOW_WEIGHT * span * (proximity(at, query.window) - NEUTRAL));
        }
        return boosted;
    }

    /** The gap between the oldest and the newest record: about a fifth of a good score, in each ranking's own units. */
    private static double boostSpan(@Nullable Ranking ranking, double score) {
        if (ranking == null) {
            return 0.2 * score;
        }
        return switch (ranking) {
            case HYBRID, TEXT -> 2;
            case VECTOR -> 0.1;
            case FUSED -> 0.003;
        };
    }

    /** 0 outside the window; inside, from a half at its edges to 1 in its middle. */
    private static double proximity(Instant at, TimeRange window) {
        if (!window.contains(at)) {
            return 0;
        }
        if (window.start() == null || window.end() == null) {
            return 1;
        }
        double position = (double) ChronoUnit.MILLIS.between(window.start(), at)
                / Math.max(1, ChronoUnit.MILLIS.between(window.start(), window.end()));
        return 1 - Math.abs(position - NEUTRAL);
    }

    Ranked plus(Ranked result, Signal signal, double points) {
        if (!query.explained) {
            return new Ranked(result.candidate(), result.score() + points);
        }
        Map<Signal, Double> signals = new EnumMap<>(Signal.class);
        signals.putAll(result.signals());
        signals.put(signal, points);
        return new Ranked(result.candidate(), result.score() + points, signals);
    }

    private boolean meets(Floor floor, double score) {
        return Double.isNaN(score) || score >= query.floors.getOrDefault(floor, Double.NEGATIVE_INFINITY);
    }

    static boolean isEpisode(Ranked result) {
        return result.candidate().kind() == Kind.EPISODE;
    }
}
