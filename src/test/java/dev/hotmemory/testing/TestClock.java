package dev.hotmemory.testing;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A clock that moves only when told. */
public final class TestClock extends Clock {
    public static final Instant START = Instant.parse("2026-09-01T00:00:00Z");

    private volatile Instant now = START;

    public void set(Instant time) {
        now = time;
    }

    public Instant advance(Duration by) {
        Instant later = now.plus(by);
        now = later;
        return later;
    }

    @Override
    public Instant instant() {
        return now;
    }

    @Override
    public ZoneId getZone() {
        return ZoneOffset.UTC;
    }

    @Override
    public Clock withZone(ZoneId zone) {
        return Clock.fixed(now, zone);
    }
}
