package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** From {@code start} up to, and not including, {@code end}. A null side is open. A missing time is in no range. */
public record TimeRange(@Nullable Instant start, @Nullable Instant end) {
    public TimeRange {
        start = start == null ? null : Limits.requireTime(start);
        end = end == null ? null : Limits.requireTime(end);
        RefusedException.require(
                start == null || end == null || !end.isBefore(start), "A range cannot end before it starts");
    }

    public static TimeRange between(Instant start, Instant end) {
        return new TimeRange(requireNonNull(start), requireNonNull(end));
    }

    public static TimeRange since(Instant start) {
        return new TimeRange(requireNonNull(start), null);
    }

    public static TimeRange before(Instant end) {
        return new TimeRange(null, requireNonNull(end));
    }

    public boolean contains(@Nullable Instant time) {
        return time != null && (start == null || !time.isBefore(start)) && (end == null || time.isBefore(end));
    }

    /** The times that are in both ranges, which may be none. */
    public TimeRange intersect(TimeRange other) {
        Instant from = start == null || (other.start != null && other.start.isAfter(start)) ? other.start : start;
        Instant to = end == null || (other.end != null && other.end.isBefore(end)) ? other.end : end;
        return new TimeRange(from, from != null && to != null && to.isBefore(from) ? from : to);
    }
}
