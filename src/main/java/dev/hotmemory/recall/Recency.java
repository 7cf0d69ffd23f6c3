package dev.hotmemory.recall;

import java.time.Duration;
import java.time.Instant;

/** How a record's weight falls with its age. It moves a score only a little, so relevance still comes first. */
public enum Recency {
    /** The default. */
    NONE,
    /** Falls evenly over a year. */
    LINEAR,
    /** Halves every 90 days. */
    EXPONENTIAL;

    /** From 0 to 1. A date in the future counts as new. */
    double of(Instant at, Instant now) {
        double days = Math.max(0, Duration.between(at, now).toSeconds() / 86_400.0);
        return this == LINEAR ? Math.max(0.1, 1 - days / 365) : Math.pow(0.5, days / 90);
    }
}
