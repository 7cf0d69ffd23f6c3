package dev.hotmemory.store.internal.pipeline;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.value.Change;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Sinks;

class ChangeFeedTest {
    @Test
    @Timeout(20)
    void aSubscriberThatFellBehindIsToldHowManyItMissed() {
        var feed = new ChangeFeed();
        Change last = new Change.Emptied(Scope.of("last"));
        Sinks.Empty<Void> awake = Sinks.empty();
        CompletableFuture<List<Change>> received = feed.changes()
                .delayUntil(change -> awake.asMono())
                .collectList()
                .toFuture();

        IntStream.range(1, 70_000).forEach(i -> feed.publish(new Change.Emptied(Scope.of("a"))));
        feed.publish(last);
        feed.close();
        awake.tryEmitEmpty().orThrow();

        List<Change> changes = received.orTimeout(15, TimeUnit.SECONDS).join();
        assertThat(changes).endsWith(last).hasSizeLessThan(66_000);
        assertThat(changes.stream()
                        .mapToLong(change -> change instanceof Change.Missed gap ? gap.count() : 1)
                        .sum())
                .isEqualTo(70_000);
    }
}
