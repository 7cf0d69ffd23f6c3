package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.StateKey;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Writes;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Keeps two instances from paying for the same window. Correctness does not rest on it: {@link WindowWrite} checks again. */
final class Claims {
    private static final Duration TERM = Duration.ofSeconds(45);
    private static final Duration RENEWAL = TERM.dividedBy(3);

    private final long instance = ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE);
    private final Engine engine;

    Claims(Engine engine) {
        this.engine = engine;
    }

    boolean isTaken(Progress progress) {
        return progress.isClaimedByOther(instance, now());
    }

    /** Runs the work, whose write ends the claim. Empty if another instance has the window. */
    <T> Mono<T> holding(Window window, Fence fence, Mono<T> work) {
        if (engine.isExclusive()) {
            return work;
        }
        Mono<Boolean> claim = update(
                window,
                fence,
                progress -> progress.extracted() == window.after() && !isTaken(progress)
                        ? progress.claimed(instance, now() + TERM.toMillis())
                        : null);
        Mono<Void> release = update(
                        window, fence, progress -> progress.claimant() == instance ? progress.claimed(0, 0) : null)
                .onErrorComplete()
                .then();
        Flux<Boolean> renewals =
                Flux.interval(RENEWAL, engine.timers()).onBackpressureDrop().concatMap(tick -> claim.onErrorComplete());
        return Mono.usingWhen(
                Mono.just(window),
                held -> claim.filter(won -> won).flatMap(won -> work.takeUntilOther(renewals.then())),
                held -> Mono.empty(),
                (held, error) -> release,
                held -> release);
    }

    /** Emits whether {@code change} gave a new value. */
    private Mono<Boolean> update(Window window, Fence fence, Function<Progress, @Nullable Progress> change) {
        StateKey state = window.conversation().state();
        Write<Boolean> write = Writes.of(window.conversation().scope(), List.of(state), workspace -> {
            Progress changed = change.apply(Progress.parse(workspace.state(state)));
            if (changed != null) {
                workspace.putState(state, changed.format());
            }
            return changed != null;
        });
        return engine.pipeline().submitPatiently(write, fence);
    }

    /** Wall time, as the memory's own clock may stand still. */
    private long now() {
        return engine.timers().now(TimeUnit.MILLISECONDS);
    }
}
