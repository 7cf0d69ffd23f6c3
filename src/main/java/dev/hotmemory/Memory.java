package dev.hotmemory;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.Documents;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.internal.FactFinder;
import dev.hotmemory.ingest.internal.Turns;
import dev.hotmemory.ingest.internal.document.Loader;
import dev.hotmemory.ingest.internal.document.Texts;
import dev.hotmemory.knowledge.Pages;
import dev.hotmemory.knowledge.internal.Consolidation;
import dev.hotmemory.knowledge.internal.ObservationCascade;
import dev.hotmemory.knowledge.internal.Reconciler;
import dev.hotmemory.lifecycle.Archive;
import dev.hotmemory.lifecycle.Scopes;
import dev.hotmemory.recall.Profile;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.recall.Recaller;
import dev.hotmemory.store.Store;
import dev.hotmemory.store.internal.Deleter;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Forgetter;
import dev.hotmemory.store.internal.rules.Remember;
import dev.hotmemory.store.internal.rules.Writes;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.Disposable;
import reactor.core.Disposables;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * An agent's long-term memory. One instance serves any number of concurrent callers.
 *
 * <p>Each method does its work once for each subscription, never blocks, and signals on a thread that may. A write is
 * answered once it is durable, and every later read sees it; concurrent writes share flushes. A null argument throws;
 * every other failure is a {@link MemoryException} signal.
 */
public final class Memory {
    private final Engine engine;
    private final Store store;
    private final Deleter deleter;
    private final Turns turns;
    private final Texts texts;
    private final Loader loader;
    private final Documents documents;
    private final Scopes scopes;
    private final Archive archive;
    private final Recaller recaller;
    private final Consolidation consolidation;
    private final Pages pages;
    private final Disposable sweeping;

    Memory(MemoryBuilder settings) {
        engine = new Engine(
                settings.backend,
                settings.embedder,
                new ObservationCascade(),
                settings.batching,
                settings.clock,
                settings.meters);
        store = new Store(engine);
        deleter = new Deleter(engine);
        FactFinder finder = settings.extractor == null
                ? null
                : new FactFinder(engine, settings.extractor, settings.zone, settings.extraction);
        turns = new Turns(engine, finder, settings.extraction);
        texts = new Texts(engine, finder);
        loader = new Loader(engine, finder, settings.extraction);
        documents = new Documents(engine, loader);
        scopes = new Scopes(engine);
        archive = new Archive(engine);
        recaller = new Recaller(engine, settings.zone, settings.observations);
        consolidation = new Consolidation(engine, settings.consolidator, settings.extraction.timeout());
        pages = new Pages(engine, store, recaller, settings.extraction.timeout());
        Duration period = settings.sweepEvery;
        sweeping =
                period.isZero() ? Disposables.disposed() : engine.repeat("sweep", period, period, store.sweep()::then);
    }

    public static MemoryBuilder builder(Backend backend) {
        return new MemoryBuilder(backend);
    }

    /** Opens the backend now; otherwise the first call does. A failed open can be tried again. */
    public Mono<Void> ready() {
        return engine.operation("ready", engine::open);
    }

    /** The records under their keys. */
    public Store store() {
        return store;
    }

    /** Appends to, lists, reads and deletes documents. */
    public Documents documents() {
        return documents;
    }

    /** Counts, clears and configures scopes. */
    public Scopes scopes() {
        return scopes;
    }

    /** Exports and imports. */
    public Archive archive() {
        return archive;
    }

    /**
     * This instance's changes from the subscription on, one for each write that changed something, in the order in which
     * they became durable. Writes never wait for a subscriber: one that is 65,536 changes behind loses the oldest and gets
     * {@link Change.Missed} in their place. Completes when the memory closes.
     */
    public Flux<Change> changes() {
        return engine.changes();
    }

    /** Named Markdown texts. */
    public Pages pages() {
        return pages;
    }

    /** The time on the memory's clock. */
    public Instant now() {
        return engine.now();
    }

    /** Where the memory's meters go, for adapters that add their own. */
    public MeterRegistry meterRegistry() {
        return engine.meters().registry();
    }

    /**
     * Stores a fact under a key made from its subject and content, so that remembering it again writes nothing. A fact
     * that has been corrected since does not undo the correction unless it is dated later. Fails at once with {@link
     * OverloadedException} if the queue is full. A cancel withdraws the fact, unless a flush has taken it.
     */
    public Mono<Written> remember(Scope scope, Fact fact) {
        return remember(scope, List.of(fact)).map(written -> written.get(0));
    }

    /** Remembers all the facts or none, and answers for each in order. */
    public Mono<List<Written>> remember(Scope scope, List<Fact> facts) {
        requireNonNull(scope, "scope");
        List<Fact> all = List.copyOf(facts);
        return engine.operation(
                "remember",
                () -> all.isEmpty() ? Mono.just(List.of()) : engine.pipeline().submit(Remember.of(scope, all)));
    }

    /**
     * Stores each turn as an episode and answers in order, once it is durable. A replayed turn writes nothing, a blank
     * one is skipped, and a refused one does not end the stream. Turns that were taken are kept after a cancel or an
     * error. With an extractor, facts are drawn from them in the background.
     */
    public Flux<Written> capture(Scope scope, Publisher<Turn> stream) {
        requireNonNull(scope, "scope");
        requireNonNull(stream, "stream");
        return engine.stream("capture", () -> turns.capture(scope, stream));
    }

    /** Remembers the facts that the extractor finds in a text of up to 1 MiB, which is not stored itself. */
    public Mono<List<Written>> capture(Scope scope, String text) {
        return capture(scope, Fact.of(text));
    }

    /** The same, for the content of {@code text}, which also gives the facts their actor and the time they were observed. */
    public Mono<List<Written>> capture(Scope scope, Fact text) {
        requireNonNull(scope, "scope");
        requireNonNull(text, "text");
        return engine.operation("capture_text", () -> texts.capture(scope, text));
    }

    /**
     * Stores the text as the next revision of an episode, in one write with the facts that cite it. The same text again
     * calls no model and writes nothing. Earlier revisions and their facts stay. To capture a long text in chunks, {@link
     * #load(Scope, Document) load} it as {@link Document#plainText}.
     */
    public Mono<Loaded> capture(Scope scope, String episode, Fact text) {
        requireKey(scope, episode);
        requireNonNull(text, "text");
        return engine.operation("capture_text", () -> texts.capture(scope, episode, text));
    }

    /** Loads a Markdown document with default settings. */
    public Mono<Loaded> load(Scope scope, String name, String markdown) {
        return load(scope, Document.markdown(name, markdown));
    }

    /**
     * Makes the document's chunks the episodes {@code name-0001} and so on, in one write with their facts. Only chunks whose
     * text is new go to the models. Chunks that are gone are deleted, with the facts that rest only on them. After a
     * failure or a cancel the old version is whole, unless the outcome is unknown; then loading again completes the write.
     */
    public Mono<Loaded> load(Scope scope, Document document) {
        requireNonNull(scope, "scope");
        requireNonNull(document, "document");
        return engine.operation("load", () -> loader.load(scope, document));
    }

    /** Extracts the turns that are waiting at or below the scope, and emits what this call wrote. Errors surface here. */
    public Mono<List<Written>> extractPending(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("extract_pending", () -> turns.extractPending(scope));
    }

    /**
     * Has the consolidator sum up the facts at or below the scope that it has not seen, and emits the observations that
     * this call stored. After a failure or a cancel, the next call goes on from there. Calls may overlap, on any instance.
     */
    public Mono<List<Written>> consolidate(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("consolidate", () -> consolidation.run(scope));
    }

    /**
     * Embeds what lacks a vector at or below the scope, removes observations whose sources no longer hold, and emits how
     * many of both there were. Harmless to repeat.
     */
    public Mono<Long> reconcile(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("reconcile", () -> new Reconciler(engine).run(scope));
    }

    /** Recalls with default settings: up to 10 facts and 10 episodes, in 2,000 characters. */
    public Mono<Recall> recall(Scope scope, String query) {
        return recall(RecallQuery.of(query, scope));
    }

    /** Never writes. A model that is slow or down degrades the answer; a backend that fails is an error. */
    public Mono<Recall> recall(RecallQuery query) {
        requireNonNull(query, "query");
        return engine.operation("recall", () -> recaller.recall(query));
    }

    /** The records about one subject, in 2,000 characters. Calls no model. */
    public Mono<Profile> profile(Scope scope, String subject) {
        return profile(List.of(scope), subject, 2000);
    }

    public Mono<Profile> profile(List<Scope> scopes, String subject, int budget) {
        List<Scope> within = List.copyOf(scopes);
        requireNonNull(subject, "subject");
        return engine.operation("profile", () -> recaller.profile(within, subject, budget));
    }

    /** The five records most like a fact, nearest first, to help choose between remembering and superseding. */
    public Flux<Hit> candidates(Scope scope, Fact fact) {
        return candidates(List.of(scope), fact, 5);
    }

    public Flux<Hit> candidates(List<Scope> scopes, Fact fact, int limit) {
        List<Scope> within = List.copyOf(scopes);
        requireNonNull(fact, "fact");
        return engine.stream("candidates", () -> recaller.candidates(within, fact, limit));
    }

    /**
     * Corrects the record under a key. Its current revision ends where the fact starts: at its {@code validFrom}, or
     * else now. Refused if the key has no record. Repeating it writes nothing.
     */
    public Mono<Written> supersede(Scope scope, String key, Fact fact) {
        requireKey(scope, key);
        requireNonNull(fact, "fact");
        return engine.write("supersede", () -> Writes.supersede(RecordKey.of(scope, key), fact));
    }

    /** Ends the record under a key now, with no successor. It stays in history, and is recalled with its end. */
    public Mono<Written> invalidate(Scope scope, String key) {
        requireKey(scope, key);
        return engine.write("invalidate", () -> Writes.invalidate(RecordKey.of(scope, key), null));
    }

    public Mono<Written> invalidate(Scope scope, String key, Instant at) {
        requireKey(scope, key);
        requireNonNull(at, "at");
        return engine.write("invalidate", () -> Writes.invalidate(RecordKey.of(scope, key), at));
    }

    /**
     * Deletes each id's key with all its revisions, and emits their ids, sorted. Refused if an id lies outside the
     * scope. Facts drawn from a forgotten episode stay, and so does the episode of a forgotten fact.
     */
    public Mono<List<RecordId>> forget(Scope scope, List<RecordId> ids) {
        return forget(scope, ids, deleter::keys);
    }

    /**
     * Like {@link #forget(Scope, List)}, and also deletes the facts at or below the scope that rest only on those keys. A
     * fact that has another source loses the citation and stays.
     */
    public Mono<List<RecordId>> forgetWithFacts(Scope scope, List<RecordId> ids) {
        return forget(scope, ids, keys -> new Forgetter(engine).forget(scope, keys));
    }

    private Mono<List<RecordId>> forget(
            Scope scope, List<RecordId> ids, Function<List<RecordKey>, Mono<List<RecordId>>> delete) {
        requireNonNull(scope, "scope");
        List<RecordId> named = List.copyOf(ids);
        return engine.operation("forget", () -> {
            RefusedException.require(
                    named.stream().allMatch(id -> scope.covers(id.scope())), "An id to forget lies outside the scope");
            return delete.apply(named.stream().map(RecordKey::of).distinct().toList());
        });
    }

    /** Deletes every key at or below the scope whose {@code forgetAfter} is before the horizon, however many. */
    public Mono<List<RecordId>> forget(Scope scope, Instant horizon) {
        List<Scope> within = List.of(scope);
        requireNonNull(horizon, "horizon");
        return engine.operation("forget", () -> deleter.forgottenBefore(within, Limits.requireTime(horizon)));
    }

    /**
     * Removes everything at or below the scope, and emits how many revisions that was. Work that began before, on any
     * instance, cannot write there afterwards: it is refused.
     */
    public Mono<Long> erase(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("erase", () -> engine.pipeline().erase(scope));
    }

    /**
     * Refuses new calls, stores what was accepted, and closes the backend. Turns that still wait for the extractor are
     * extracted after the next start. Safe to repeat; a cancel does not stop it.
     */
    public Mono<Void> close() {
        return engine.close(Mono.fromRunnable(sweeping::dispose).then(turns.close()));
    }

    private static void requireKey(Scope scope, String key) {
        requireNonNull(scope, "scope");
        requireNonNull(key, "key");
    }
}
