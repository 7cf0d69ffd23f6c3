package dev.hotmemory.ingest;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.ConflictException;
import dev.hotmemory.ingest.internal.document.Loader;
import dev.hotmemory.ingest.internal.document.Shelf;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * The documents that {@code Memory.load} has stored. Get one from {@code Memory.documents()}.
 *
 * <p>Each method does its work once for each subscription, never blocks, and signals on a thread that may.
 */
public final class Documents {
    private final Engine engine;
    private final Loader loader;
    private final Shelf shelf;

    /** Not API. */
    public Documents(Engine engine, Loader loader) {
        this.engine = engine;
        this.loader = loader;
        this.shelf = new Shelf(engine);
    }

    public Mono<Loaded> append(Scope scope, String name, String markdown) {
        return append(scope, Document.markdown(name, markdown));
    }

    /**
     * Cuts the text by itself and adds its chunks at the document's end, creating the document if there is none. It
     * retires nothing, and concurrent appends all land, each once. To repeat one safely after an unknown outcome, use
     * {@link Document#expecting}.
     */
    public Mono<Loaded> append(Scope scope, Document addition) {
        requireNonNull(scope, "scope");
        requireNonNull(addition, "addition");
        return engine.operation("append", () -> loader.append(scope, addition));
    }

    /** Empty for an unknown name. */
    public Mono<StoredDocument> get(Scope scope, String name) {
        requireName(scope, name);
        return engine.operation("get_document", () -> shelf.get(scope, name));
    }

    /** The documents at or below the scope, in no particular order. Reads pages by demand. */
    public Flux<StoredDocument> list(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.stream("list_documents", () -> shelf.list(scope));
    }

    /** The document's episodes in order. Fails with {@link ConflictException} if it is written between two pages. */
    public Flux<MemoryRecord> chunks(Scope scope, String name) {
        requireName(scope, name);
        return engine.stream("document_chunks", () -> shelf.chunks(scope, name));
    }

    /** Deletes the document, its chunks and the facts that rest only on them, in one write. Emits whether there was one. */
    public Mono<Boolean> delete(Scope scope, String name) {
        requireName(scope, name);
        return engine.operation("delete_document", () -> loader.delete(scope, name));
    }

    private static void requireName(Scope scope, String name) {
        requireNonNull(scope, "scope");
        requireNonNull(name, "name");
    }
}
