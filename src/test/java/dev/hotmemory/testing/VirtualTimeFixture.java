package dev.hotmemory.testing;

import static org.awaitility.Awaitility.await;

import dev.hotmemory.MemoryBuilder;
import io.micrometer.core.instrument.Counter;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import reactor.test.scheduler.VirtualTimeScheduler;

/** A memory whose timers ring only when the test moves the time. */
public abstract class VirtualTimeFixture extends MemoryFixture {
    protected VirtualTimeScheduler time;

    /** Builds the memory anew, on virtual time, and opens it. */
    protected final void onVirtualTime(UnaryOperator<MemoryBuilder> settings) {
        reopen(builder -> {
            time = VirtualTimeScheduler.getOrSet();
            return settings.apply(builder);
        });
        memory.ready().block();
    }

    @AfterEach
    protected final void backToRealTime() {
        closeMemory();
        VirtualTimeScheduler.reset();
    }

    /** Moves the time in steps, leaving other threads a moment after each, until the condition holds. */
    protected final void advanceUntil(Duration step, Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(2)).until(() -> {
            time.advanceTimeBy(step);
            return condition.call();
        });
    }

    protected final double counted(String meter, String... tags) {
        return meters.find(meter).tags(tags).counters().stream()
                .mapToDouble(Counter::count)
                .sum();
    }
}
