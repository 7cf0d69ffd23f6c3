package dev.hotmemory.backend.internal;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import org.jspecify.annotations.Nullable;

/** Times as microseconds since 1970. */
public final class Micros {
    /** Stands for a time that is not set, and is later than any that is. */
    public static final long NEVER = Long.MAX_VALUE;

    private Micros() {}

    /** {@link #NEVER} for no time, or one too late to count. */
    public static long of(@Nullable Instant time) {
        if (time == null || time.getEpochSecond() >= NEVER / 1_000_000) {
            return NEVER;
        }
        return Math.max(time.getEpochSecond(), -NEVER / 1_000_000) * 1_000_000 + time.getNano() / 1000;
    }

    /** Of a clock's reading, which is always before {@link #NEVER}. */
    public static long now(Instant time) {
        return Math.min(of(time), NEVER - 1);
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }
}
