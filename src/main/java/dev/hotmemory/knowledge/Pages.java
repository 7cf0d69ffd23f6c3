package dev.hotmemory.knowledge;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.recall.Recaller;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.store.Store;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Tags;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Named Markdown texts. Get them from {@code Memory.pages()}. A name is exact, unique in its scope, and at most about
 * 490 bytes. Pages are searched here, and a recall never returns one.
 *
 * <p>Each method does its work once for each subscription, never blocks, and signals on a thread that may. A write is
 * answered once it is durable and searchable. A null argument throws; every other failure is a {@link MemoryException}
 * signal.
 */
public final class Pages {
    private static final Filter PAGES = Filter.knowledge().withTags(Tags.PAGE);
    private static final int RECALL_LIMIT = 50;
    private static final int RECALL_BUDGET = 12_000;

    private final Engine engine;
    private final Store store;
    private final Recaller recaller;
    private final Duration writerTimeout;

    /** Not API. */
    public Pages(Engine engine, Store store, Recaller recaller, Duration writerTimeout) {
        this.engine = engine;
        this.store = store;
        this.recaller = recaller;
        this.writerTimeout = writerTimeout;
    }

    /** Writes an authored page, which may be empty. Refused if the name is taken. */
    public Mono<Page> create(Scope scope, String name, String markdown) {
        requireName(scope, name);
        requireNonNull(markdown, "markdown");
        return engine.write("page_create", () -> PageWrite.create(scope, name, markdown));
    }

    /** Replaces the content. The page is authored from then on, and no refresh touches it. Refused if there is none. */
    public Mono<Page> update(Scope scope, String name, String markdown) {
        requireName(scope, name);
        requireNonNull(markdown, "markdown");
        return engine.write("page_update", () -> PageWrite.update(scope, name, markdown));
    }

    /** Moves the page to a free name and embeds it again. Its earlier revisions are deleted. */
    public Mono<Page> rename(Scope scope, String name, String newName) {
        requireName(scope, name);
        requireNonNull(newName, "newName");
        return engine.write("page_rename", () -> PageWrite.rename(scope, name, newName));
    }

    /** Deletes the page with all its revisions, and emits whether there was one. */
    public Mono<Boolean> delete(Scope scope, String name) {
        requireName(scope, name);
        return engine.write("page_delete", () -> PageWrite.delete(scope, name));
    }

    /** Empty for an unknown name. */
    public Mono<Page> get(Scope scope, String name) {
        requireName(scope, name);
        return Mono.defer(() -> store.get(scope, Page.key(scope, name).at(0).key()))
                .map(Page::of);
    }

    /** The pages at or below the scope, the last written first. */
    public Flux<Page> list(Scope scope) {
        return store.list(scope, PAGES).filter(record -> record.id().isPage()).map(Page::of);
    }

    /** The best pages at or below the scope, by the words and the meaning of their names and contents. */
    public Flux<Page> search(Scope scope, String query, int limit) {
        return hits(scope, query, limit, Ranking.HYBRID).map(hit -> Page.of(hit.record()));
    }

    /** The nearest pages by meaning alone. Refused without an embedder. */
    public Flux<Page.Match> similar(Scope scope, String query, int limit) {
        return hits(scope, query, limit, Ranking.VECTOR)
                .map(hit ->
                        new Page.Match(Page.of(hit.record()), 1 - hit.distance().orElseThrow()));
    }

    /** Lets each {@link #refresh} overwrite the page from a recall of this query, until the next {@link #update}. */
    public Mono<Page> refreshFrom(Scope scope, String name, String query) {
        requireName(scope, name);
        requireNonNull(query, "query");
        return engine.write("page_refresh_from", () -> PageWrite.refreshFrom(scope, name, query));
    }

    /**
     * Has the writer write, one by one, each page at or below the scope that has a query, and emits those that it wrote.
     * A page that is changed or deleted meanwhile is left alone. A failure is signalled after the other pages.
     */
    public Flux<Page> refresh(Scope scope, PageWriter writer) {
        requireNonNull(scope, "scope");
        requireNonNull(writer, "writer");
        return engine.stream("page_refresh", () -> {
            Pipeline pipeline = engine.pipeline();
            Fence fence = pipeline.fence();
            var failure = new AtomicReference<Throwable>();
            return list(scope)
                    .filter(page -> page.query() != null)
                    .collectList() // Or a page that was just written could be listed again.
                    .flatMapIterable(pages -> pages)
                    .concatMap(page -> written(page, writer)
                            .flatMap(text -> pipeline.submitPatiently(PageWrite.refreshed(page, text), fence))
                            .flatMap(Mono::justOrEmpty)
                            .doOnError(error -> failure.compareAndSet(null, error))
                            .onErrorComplete())
                    .concatWith(Mono.defer(() -> Mono.justOrEmpty(failure.get()).flatMap(Mono::error)));
        });
    }

    private Mono<String> written(Page page, PageWriter writer) {
        RecallQuery query = RecallQuery.of(requireNonNull(page.query()), page.scope())
                .withLimit(RECALL_LIMIT)
                .withBudget(RECALL_BUDGET);
        return recaller.recall(query)
                .flatMap(recalled -> engine.model(
                        "write_page", "The page writer", writerTimeout, () -> writer.write(page, recalled)));
    }

    private Flux<Hit> hits(Scope scope, String query, int limit, Ranking ranking) {
        var search = new SearchQuery(query, List.of(scope), PAGES, Text.isBlank(query) ? 0 : limit, ranking, null);
        return store.search(search).filter(hit -> hit.record().id().isPage());
    }

    private static void requireName(Scope scope, String name) {
        requireNonNull(scope, "scope");
        requireNonNull(name, "name");
    }
}
