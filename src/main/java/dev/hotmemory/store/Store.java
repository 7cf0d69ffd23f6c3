package dev.hotmemory.store;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.store.internal.Deleter;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Searcher;
import dev.hotmemory.store.internal.rules.Writes;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Revisioned records under keys of the caller's choosing. Get one from {@code Memory.store()}.
 *
 * <p>Each method does its work once for each subscription, never blocks, and signals on a thread that may. A write is
 * answered once it is durable, and every later read sees it. Writes to one key apply in the order of subscription. A
 * null argument throws; every other failure is a {@link MemoryException} signal.
 */
public final class Store {
    private final Engine engine;
    private final Searcher searcher;
    private final Deleter deleter;

    /** Not API. */
    public Store(Engine engine) {
        this.engine = engine;
        this.searcher = new Searcher(engine);
        this.deleter = new Deleter(engine);
    }

    /**
     * Writes the key's next revision. Equal content writes nothing, unless the draft brings a new source or changes the
     * tags, cues, payload, kind, end or time to forget. Fails at once with {@link OverloadedException} if the queue is
     * full. A cancel withdraws the draft, unless a flush has taken it.
     */
    public Mono<Written> put(Draft draft) {
        requireNonNull(draft, "draft");
        return engine.write("put", () -> Writes.put(draft));
    }

    /**
     * Puts each draft and answers in order, taking drafts only as fast as they can be stored. A refused draft is
     * answered as such and the stream goes on. Drafts that were taken are written even after a cancel or an error.
     */
    public Flux<Written> putAll(Publisher<Draft> drafts) {
        requireNonNull(drafts, "drafts");
        return engine.stream(
                "put_all", () -> engine.pipeline().stream(drafts, (Draft draft) -> Optional.of(Writes.put(draft))));
    }

    /** The current revision, even if it has lapsed. Empty for an unknown key. */
    public Mono<MemoryRecord> get(Scope scope, String key) {
        requireKey(scope, key);
        return engine.operation(
                "get",
                () -> revisions(RecordKey.of(scope, key), Lookup::heads)
                        .mapNotNull(found -> found.isEmpty() ? null : found.get(found.size() - 1)));
    }

    /** Exactly this revision, even if it is superseded or has lapsed. Empty if there is none. */
    public Mono<MemoryRecord> get(RecordId id) {
        requireNonNull(id, "id");
        return engine.operation("get", () -> {
            Lookup lookup = Lookup.forReading();
            lookup.revisions().add(id);
            return engine.read(lookup)
                    .flatMap(found -> Mono.justOrEmpty(found.records()
                            .filter(record -> record.id().equals(id))
                            .findAny()));
        });
    }

    /** Every revision, lowest first. */
    public Flux<MemoryRecord> history(Scope scope, String key) {
        requireKey(scope, key);
        return engine.stream(
                "history",
                () -> revisions(RecordKey.of(scope, key), Lookup::histories).flatMapIterable(found -> found));
    }

    /** Every current record that has not lapsed, in the scope or below it, newest first. Reads pages by demand. */
    public Flux<MemoryRecord> list(Scope scope) {
        return list(scope, Filter.any());
    }

    public Flux<MemoryRecord> list(Scope scope, Filter filter) {
        return list(List.of(scope), filter, Long.MAX_VALUE);
    }

    /** The newest {@code limit} matching records of several scopes, each record once. */
    public Flux<MemoryRecord> list(List<Scope> scopes, Filter filter, long limit) {
        List<Scope> within = List.copyOf(scopes);
        requireNonNull(filter, "filter");
        return engine.stream("list", () -> {
            RefusedException.require(limit >= 0, "A limit cannot be negative");
            var selection = new Selection(within, filter, engine.now(), null);
            Scan scan = Scan.of(selection.scopes(), Scan.Rows.LISTED, filter, selection.now())
                    .withLimit(limit);
            return limit == 0 ? Flux.empty() : engine.scan(scan).map(Row::record);
        });
    }

    /** The best records, best first. Unlike a recall, it fails if the embedder does. */
    public Flux<Hit> search(SearchQuery query) {
        requireNonNull(query, "query");
        return engine.stream("search", () -> {
            var selection = new Selection(query.scopes(), query.filter(), engine.now(), query.asOf());
            return searcher.search(selection, query.text(), query.ranking(), query.limit())
                    .flatMapIterable(hits -> hits);
        });
    }

    /** Removes every revision of the key and emits their ids. The next put starts again at revision 1. */
    public Mono<List<RecordId>> delete(Scope scope, String key) {
        requireKey(scope, key);
        return engine.operation("delete", () -> deleter.keys(List.of(RecordKey.of(scope, key))));
    }

    /** The scopes that hold any revision, at or below {@code within}, in order. */
    public Flux<Scope> namespaces(Scope within) {
        return namespaces(List.of(within));
    }

    /** Every scope of the store that holds any revision, in order. */
    public Flux<Scope> allNamespaces() {
        return namespaces(List.of());
    }

    /** Deletes every key of the store whose current revision has lapsed, and emits the ids of their revisions, sorted. */
    public Flux<RecordId> sweep() {
        return engine.stream("sweep", () -> deleter.sweep().flatMapIterable(ids -> ids));
    }

    private Flux<Scope> namespaces(List<Scope> within) {
        return engine.stream(
                "namespaces",
                () -> engine.count(within).map(Count::scope).distinct().sort());
    }

    private Mono<List<MemoryRecord>> revisions(RecordKey key, Function<Lookup, Set<RecordKey>> which) {
        Lookup lookup = Lookup.forReading();
        which.apply(lookup).add(key);
        return engine.read(lookup).map(found -> {
            var byRevision = new TreeMap<Long, MemoryRecord>();
            found.records()
                    .filter(record -> key.equals(RecordKey.of(record.id())))
                    .forEach(record -> byRevision.put(record.revision(), record));
            return List.copyOf(byRevision.values());
        });
    }

    private static void requireKey(Scope scope, String key) {
        requireNonNull(scope, "scope");
        requireNonNull(key, "key");
    }
}
