package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Streaming capture: turns are stored first, and facts are drawn from them later. */
public final class Turns {
    /** How often to look for turns that another instance, or this one before a restart, left unextracted. */
    private static final Duration RESUME_EVERY = Duration.ofMinutes(30);

    private final Engine engine;
    private final int concurrency;
    private final @Nullable Backlog backlog;
    private final Disposable resuming;

    public Turns(Engine engine, @Nullable FactFinder finder, ExtractionSettings settings) {
        this.engine = engine;
        this.concurrency = settings.concurrency();
        Backlog schedule =
                finder == null ? null : new Backlog(engine, new WindowExtractor(engine, finder, settings), settings);
        this.backlog = schedule;
        this.resuming = schedule == null
                ? Disposables.disposed()
                : engine.repeat(
                        "resume_extraction",
                        settings.idle(),
                        RESUME_EVERY,
                        () -> pending(null)
                                .doOnNext(state -> schedule.add(Conversation.of(state.key()), 0))
                                .then());
    }

    public Flux<Written> capture(Scope scope, Publisher<Turn> turns) {
        return engine.pipeline().stream(
                turns,
                (Turn turn) -> Text.isBlank(turn.text())
                        ? Optional.empty()
                        : Optional.of(new TurnWrite(scope, turn, backlog)));
    }

    /** Extracts every conversation at or below the scope. One that fails does not hold back the others. */
    public Mono<List<Written>> extractPending(Scope scope) {
        Backlog schedule = backlog;
        if (schedule == null) {
            return Mono.just(List.of());
        }
        var firstError = new AtomicReference<Throwable>();
        return pending(scope)
                .flatMapSequential(
                        state -> schedule.extractNow(
                                        Conversation.of(state.key()),
                                        Progress.parse(state.value()).last())
                                .doOnError(error -> firstError.compareAndSet(null, error))
                                .onErrorComplete(),
                        concurrency)
                .collectList()
                .flatMap(written -> firstError.get() == null ? Mono.just(written) : Mono.error(firstError.get()));
    }

    /** Whether the entry holds a conversation's progress. */
    public static boolean holds(StateKey key) {
        return key.name().startsWith(Conversation.STATE_PREFIX);
    }

    /** A conversation's progress after an import: the further of the two. Throws for a malformed one. */
    public static String merge(@Nullable String stored, String imported) {
        Progress ours = Progress.parse(stored);
        Progress theirs = Progress.parse(imported);
        RefusedException.require(
                theirs.extracted() >= 0 && theirs.extracted() <= theirs.last() && theirs.last() <= Integer.MAX_VALUE,
                "A conversation's state is malformed");
        return ours.reaching(theirs.last())
                .extractedTo(Math.max(ours.extracted(), theirs.extracted()))
                .format();
    }

    public Mono<Void> close() {
        return Mono.fromRunnable(resuming::dispose).then(backlog == null ? Mono.empty() : backlog.close());
    }

    private Flux<State> pending(@Nullable Scope within) {
        return engine.states(within, Conversation.STATE_PREFIX)
                .filter(state -> Progress.parse(state.value()).isPending());
    }
}
