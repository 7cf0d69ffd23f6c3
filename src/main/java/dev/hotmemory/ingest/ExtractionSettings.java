package dev.hotmemory.ingest;

import dev.hotmemory.error.RefusedException;
import java.time.Duration;

/**
 * When turns go to the extractor. A window of one conversation goes when it has {@code maxTurns} or {@code maxLength}
 * characters, or when the conversation has been idle for {@code idle}.
 *
 * @param concurrency the most extractor calls at once, for turns and documents together
 * @param timeout after which a call counts as failed; it is granted again for each 10,000 characters of a long text
 */
public record ExtractionSettings(int maxTurns, int maxLength, Duration idle, int concurrency, Duration timeout) {
    public ExtractionSettings {
        RefusedException.require(
                maxTurns > 0 && maxLength > 0 && concurrency > 0 && idle.toMillis() > 0 && timeout.toMillis() > 0,
                "Extraction sizes and times must be positive");
    }

    /** 20 turns, 6,000 characters, 30 seconds idle, 8 calls at once, 10 minutes a call. */
    public static ExtractionSettings defaults() {
        return new ExtractionSettings(20, 6000, Duration.ofSeconds(30), 8, Duration.ofMinutes(10));
    }

    public ExtractionSettings withWindow(int maxTurns, int maxLength) {
        return new ExtractionSettings(maxTurns, maxLength, idle, concurrency, timeout);
    }

    public ExtractionSettings withIdle(Duration idle) {
        return new ExtractionSettings(maxTurns, maxLength, idle, concurrency, timeout);
    }

    public ExtractionSettings withConcurrency(int concurrency) {
        return new ExtractionSettings(maxTurns, maxLength, idle, concurrency, timeout);
    }

    public ExtractionSettings withTimeout(Duration timeout) {
        return new ExtractionSettings(maxTurns, maxLength, idle, concurrency, timeout);
    }
}
