package dev.hotmemory.ingest.internal;

import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.ingest.internal.WindowExtractor.Reach;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.support.Permits;
import dev.hotmemory.value.Written;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/**
 * Decides when each conversation's turns are extracted, one run at a time for each. It is only a schedule: what is
 * waiting is recorded in the store, and is found there again after a restart. This monitor guards all of its state.
 */
final class Backlog {
    private static final Duration LONGEST_BACKOFF = Duration.ofMinutes(30);
    private static final int TRIES_BEFORE_SKIPPING = 3;

    private final Engine engine;
    private final WindowExtractor extractor;
    private final ExtractionSettings settings;
    private final Map<Conversation, Entry> entries = new HashMap<>();
    private final Sinks.Empty<Void> quiet = Sinks.empty();
    private int runs;
    private boolean closed;

    private static final class Entry {
        final Permits oneAtATime = new Permits(1);
        int runs;
        int turns;
        long length;
        long dueAt;
        int failures;
        boolean timerSet;
    }

    Backlog(Engine engine, WindowExtractor extractor, ExtractionSettings settings) {
        this.engine = engine;
        this.extractor = extractor;
        this.settings = settings;
    }

    /** Notes a stored turn, or with length 0, that the conversation may have turns waiting. */
    synchronized void add(Conversation conversation, int length) {
        Entry entry = entries.computeIfAbsent(conversation, first -> new Entry());
        entry.turns += length > 0 ? 1 : 0;
        entry.length += length;
        if (entry.failures == 0) {
            dueIn(conversation, entry, settings.idle());
            startIfFull(conversation, entry);
        }
    }

    /** Extracts up to a place now, after any run that is under way. */
    Flux<Written> extractNow(Conversation conversation, long upTo) {
        return Mono.using(
                        () -> enter(conversation),
                        entry -> entry.oneAtATime.run(extractor
                                .extract(conversation, upTo, Reach.EVERYTHING)
                                .collectList()),
                        entry -> leave(conversation, entry))
                .flatMapIterable(written -> written);
    }

    /** Completes when the runs under way have given up their claims. */
    Mono<Void> close() {
        return Mono.defer(() -> {
            boolean idle = markClosed();
            extractor.stop();
            return idle ? Mono.empty() : quiet.asMono();
        });
    }

    private synchronized boolean markClosed() {
        closed = true;
        return runs == 0;
    }

    private void dueIn(Conversation conversation, Entry entry, Duration wait) {
        entry.dueAt = now() + wait.toMillis();
        if (!entry.timerSet && !closed) {
            entry.timerSet = true;
            engine.timers().schedule(() -> timerRang(conversation, entry), wait.toMillis(), TimeUnit.MILLISECONDS);
        }
    }

    private synchronized void timerRang(Conversation conversation, Entry entry) {
        entry.timerSet = false;
        if (entry.dueAt > now()) {
            dueIn(conversation, entry, Duration.ofMillis(entry.dueAt - now()));
        } else if (entry.runs > 0) {
            dueIn(conversation, entry, settings.idle());
        } else {
            start(conversation, entry.failures < TRIES_BEFORE_SKIPPING ? Reach.EVERYTHING : Reach.PAST_REFUSALS);
        }
    }

    private void startIfFull(Conversation conversation, Entry entry) {
        if (entry.runs == 0 && (entry.turns >= settings.maxTurns() || entry.length >= settings.maxLength())) {
            start(conversation, Reach.FULL_WINDOWS);
        }
    }

    private void start(Conversation conversation, Reach reach) {
        if (closed) {
            return;
        }
        Entry entry = enter(conversation);
        entry.turns = reach == Reach.FULL_WINDOWS ? entry.turns % settings.maxTurns() : 0;
        entry.length = 0;
        entry.oneAtATime
                .run(extractor.extract(conversation, Long.MAX_VALUE, reach).then())
                .subscribeOn(CallerThreads.SCHEDULER)
                .subscribe(null, error -> ended(conversation, entry, error), () -> ended(conversation, entry, null));
    }

    private synchronized void ended(Conversation conversation, Entry entry, @Nullable Throwable error) {
        entry.failures = error == null ? 0 : entry.failures + 1;
        if (error != null && !closed) {
            engine.meters().absorbed("extraction", error);
            Duration backoff = settings.idle().multipliedBy(1L << Math.min(entry.failures - 1, 20));
            dueIn(conversation, entry, Collections.min(List.of(backoff, LONGEST_BACKOFF)));
        }
        leave(conversation, entry);
    }

    private synchronized Entry enter(Conversation conversation) {
        Entry entry = entries.computeIfAbsent(conversation, first -> new Entry());
        entry.runs++;
        runs++;
        return entry;
    }

    private synchronized void leave(Conversation conversation, Entry entry) {
        entry.runs--;
        runs--;
        if (entry.runs == 0 && !entry.timerSet) {
            entries.remove(conversation);
        } else if (entry.failures == 0) {
            startIfFull(conversation, entry);
        }
        if (closed && runs == 0) {
            CallerThreads.execute(() -> quiet.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST));
        }
    }

    private long now() {
        return engine.timers().now(TimeUnit.MILLISECONDS);
    }
}
