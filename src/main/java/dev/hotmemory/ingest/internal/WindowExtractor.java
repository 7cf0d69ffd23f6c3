package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.State;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.store.internal.rules.Remember;
import dev.hotmemory.store.internal.support.Permits;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Draws the facts from one conversation's waiting turns, window by window, oldest first. */
final class WindowExtractor {
    private static final Duration WAIT_FOR_OTHER_INSTANCE = Duration.ofMillis(250);

    private final Engine engine;
    private final FactFinder finder;
    private final ExtractionSettings settings;
    private final Claims claims;
    private final Permits permits;
    private final Sinks.Empty<Void> stop = Sinks.empty();
    private volatile boolean stopped;

    /** How far a run goes. */
    enum Reach {
        /** It leaves a last window that could still grow. */
        FULL_WINDOWS,
        EVERYTHING,
        /** It also gives up on turns that the extractor refuses, which would hold back the later ones for good. */
        PAST_REFUSALS
    }

    /** One try at the next window. It wrote nothing and must pause if another instance has the window. */
    private record Step(List<Written> written, boolean pause) {
        static final Step WAIT = new Step(List.of(), true);
    }

    WindowExtractor(Engine engine, FactFinder finder, ExtractionSettings settings) {
        this.engine = engine;
        this.finder = finder;
        this.settings = settings;
        this.claims = new Claims(engine);
        this.permits = new Permits(settings.concurrency()); // Bounds the windows that are read and claimed at once.
    }

    /** Extracts until the place {@code upTo} is covered, or the end of the conversation. */
    Flux<Written> extract(Conversation conversation, long upTo, Reach reach) {
        return Flux.defer(() -> {
            Fence fence = engine.pipeline().fence();
            Mono<Step> step = permits.run(Mono.defer(() -> step(conversation, upTo, reach, fence)));
            return step.expand(last ->
                            last.pause() ? step.delaySubscription(WAIT_FOR_OTHER_INSTANCE, engine.timers()) : step)
                    .concatMapIterable(Step::written);
        });
    }

    /** Abandons the extractor's calls and starts no more. */
    void stop() {
        stopped = true;
        stop.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
    }

    private Mono<Step> step(Conversation conversation, long upTo, Reach reach, Fence fence) {
        if (stopped) {
            return Mono.error(new ClosedException());
        }
        Lookup lookup = Lookup.forReading();
        lookup.states().add(conversation.state());
        return engine.read(lookup, fence).flatMap(snapshot -> {
            Progress progress = Progress.parse(
                    snapshot.state(conversation.state()).map(State::value).orElse(null));
            if (!progress.isPending() || progress.extracted() >= upTo) {
                return Mono.empty();
            }
            if (claims.isTaken(progress)) {
                return Mono.just(Step.WAIT);
            }
            return window(conversation, progress)
                    .filter(window -> window.full() || reach != Reach.FULL_WINDOWS)
                    .flatMap(window -> claims.holding(window, fence, store(window, reach, fence))
                            .map(written -> new Step(written, false))
                            .defaultIfEmpty(Step.WAIT));
        });
    }

    private Mono<Window> window(Conversation conversation, Progress progress) {
        long last = Math.min(progress.last(), progress.extracted() + settings.maxTurns());
        Lookup lookup = Lookup.forReading();
        lookup.turns().add(new Lookup.Turns(conversation.scope(), conversation.name(), progress.extracted() + 1, last));
        return engine.read(lookup).map(found -> {
            Instant now = engine.now();
            return Window.cut(
                    conversation,
                    progress.extracted(),
                    last,
                    found.records().filter(turn -> turn.isListed(now)),
                    settings);
        });
    }

    private Mono<List<Written>> store(Window window, Reach reach, Fence fence) {
        Scope scope = window.conversation().scope();
        Mono<List<KeyedFact>> facts =
                window.turns().isEmpty() ? Mono.just(List.of()) : finder.find(scope, window.passages());
        return facts.onErrorResume(
                        RefusedException.class,
                        refusal -> reach == Reach.PAST_REFUSALS
                                ? finder.findPastRefusals(scope, window.passages())
                                : Mono.error(refusal))
                .takeUntilOther(stop.asMono())
                .switchIfEmpty(Mono.error(ClosedException::new))
                .flatMap(found ->
                        engine.pipeline().submitPatiently(new WindowWrite(window, new Remember(scope, found)), fence));
    }
}
