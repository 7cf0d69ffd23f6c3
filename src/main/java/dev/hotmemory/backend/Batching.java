package dev.hotmemory.backend;

import dev.hotmemory.error.RefusedException;
import java.time.Duration;

/**
 * How writes queue and share flushes. A flush starts when the queue holds {@code maxRecords} or {@code maxBytes}, or
 * when its oldest write has waited {@code interval}, provided that fewer than {@code concurrency} flushes are under
 * way. Writes that arrive meanwhile join the next flush, so batches grow with load even at an interval of zero.
 *
 * @param queueRecords the most records that may be accepted and not yet answered; 60,000 by default
 * @param queueBytes likewise in bytes; 64 MiB by default
 * @param patience how long a flush waits out a backend or an embedder that says "not now"; 2 minutes by default
 */
public record Batching(
        int maxRecords,
        long maxBytes,
        Duration interval,
        int concurrency,
        int queueRecords,
        long queueBytes,
        Duration patience) {
    public Batching {
        RefusedException.require(
                maxRecords > 0 && maxBytes > 0 && concurrency > 0 && queueRecords > 0 && queueBytes > 0,
                "Batch sizes, queue sizes and concurrency must be positive");
        RefusedException.require(!interval.isNegative() && !patience.isNegative(), "A wait cannot be negative");
    }

    public static Batching of(int maxRecords, long maxBytes, Duration interval, int concurrency) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, 60_000, 64 << 20, Duration.ofMinutes(2));
    }

    public Batching withMaxRecords(int maxRecords) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }

    public Batching withMaxBytes(long maxBytes) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }

    public Batching withInterval(Duration interval) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }

    public Batching withConcurrency(int concurrency) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }

    public Batching withQueue(int queueRecords, long queueBytes) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }

    public Batching withPatience(Duration patience) {
        return new Batching(maxRecords, maxBytes, interval, concurrency, queueRecords, queueBytes, patience);
    }
}
