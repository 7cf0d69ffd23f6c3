package dev.hotmemory.backend;

/**
 * A candidate with its final score; higher is better. {@code VECTOR} scores 1 minus the distance, and {@code FUSED} the
 * sum of 1 / (60 + rank) over the lists that hold it.
 */
public record Ranked(Candidate candidate, double score) {}
