package dev.hotmemory.internal.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

@Timeout(30)
class BackoffTest {
    private static final Backoff BACKOFF =
            new Backoff(3, Duration.ofSeconds(1), Duration.ofSeconds(4), Duration.ofSeconds(60));

    private final List<Duration> timesLeft = new ArrayList<>();

    private static Response response(int status, String header, String value) {
        return new Response(status, Map.of(header, value), new byte[0]);
    }

    private void exhaust(Backoff backoff, int status, String retryAfter) {
        HttpFailure failure = HttpFailure.of(response(status, "retry-after", retryAfter), "");
        StepVerifier.withVirtualTime(() -> backoff.retry(
                        left -> {
                            timesLeft.add(left);
                            return Mono.error(failure);
                        },
                        HttpFailure::isOutage))
                .thenAwait(Duration.ofHours(1))
                .verifyErrorMatches(failure::equals);
    }

    @Test
    void doublesItsWaitAndEndsWithTheLastFailure() {
        exhaust(BACKOFF, 503, "");

        assertThat(timesLeft).hasSize(3);
        assertThat(timesLeft.get(0).minus(timesLeft.get(1)).toMillis()).isBetween(1000L, 1250L);
        assertThat(timesLeft.get(1).minus(timesLeft.get(2)).toMillis()).isBetween(1500L, 2500L);
    }

    @Test
    void takesRetryAfterAsAFloor() {
        exhaust(BACKOFF, 503, "10");
        assertThat(timesLeft).map(Duration::toSeconds).containsExactly(60L, 50L, 40L);
    }

    @Test
    void givesUpWhenTheServersWaitPassesTheDeadline() {
        exhaust(BACKOFF, 503, "40");
        assertThat(timesLeft).hasSize(2);
    }

    @Test
    void startsNoAttemptAfterTheDeadline() {
        exhaust(BACKOFF.withDeadline(Duration.ofMillis(500)), 503, "");
        assertThat(timesLeft).hasSize(1);
    }

    @Test
    void leavesALastingFailureAlone() {
        exhaust(BACKOFF, 400, "");
        assertThat(timesLeft).hasSize(1);
    }

    @Test
    void readsEveryFormOfRetryAfter() {
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                ZonedDateTime.now(ZoneOffset.UTC).plusHours(1));

        assertThat(response(429, "retry-after", "1.5").retryAfter()).hasMillis(1500);
        assertThat(response(429, "retry-after-ms", "20").retryAfter()).hasMillis(20);
        assertThat(response(429, "retry-after", date).retryAfter().toMinutes()).isBetween(58L, 60L);
        assertThat(response(429, "retry-after", "-1").retryAfter()).isZero();
    }
}
