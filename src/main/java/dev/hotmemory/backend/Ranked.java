package dev.hotmemory.backend;

import dev.hotmemory.value.Signal;
import java.util.Map;

/**
 * A candidate with its final score; higher is better. {@code VECTOR} scores 1 minus the distance, and {@code FUSED} the
 * sum of 1 / (60 + rank) over the lists that hold it.
 *
 * @param signals what the score is the sum of, where the caller asked; a backend leaves it empty
 */
public record Ranked(Candidate candidate, double score, Map<Signal, Double> signals) {
    public Ranked(Candidate candidate, double score) {
        this(candidate, score, Map.of());
    }
}
