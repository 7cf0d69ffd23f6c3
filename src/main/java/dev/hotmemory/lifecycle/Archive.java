package dev.hotmemory.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Moves memory between stores as JSON Lines: every revision of every record, and the state of documents, conversations and
 * settings. Get one from {@code Memory.archive()}.
 *
 * <p>Each method does its work once for each subscription, in bounded memory, never blocks, and signals on a thread that
 * may. An export is no snapshot: a write that lands while it runs may be in it in part.
 */
public final class Archive {
    /** Whether an export carries vectors, which spare an import into the same model the embedding. */
    public enum Vectors {
        OMIT,
        INCLUDE
    }

    private final Engine engine;

    /** Not API. */
    public Archive(Engine engine) {
        this.engine = engine;
    }

    /** The lines for a scope and all below it, without line ends and without vectors. Reads pages by demand. */
    public Flux<String> export(Scope scope) {
        return export(scope, Vectors.OMIT);
    }

    public Flux<String> export(Scope scope, Vectors vectors) {
        return lines(requireNonNull(scope, "scope"), vectors);
    }

    /** The lines for every scope of the store. */
    public Flux<String> exportAll(Vectors vectors) {
        return lines(null, vectors);
    }

    /**
     * Stores what an export holds, under the same ids, and embeds what comes without vectors of this memory's model. The
     * first line that is malformed, lies outside the scope or contradicts a stored record ends it with a {@link
     * RefusedException} that names the line. What was stored by then stays, and importing again is harmless.
     */
    public Mono<Imported> importInto(Scope scope, Publisher<String> lines) {
        return store(requireNonNull(scope, "scope"), lines);
    }

    /** Like {@link #importInto}, for lines that are trusted to write to any scope. */
    public Mono<Imported> importAll(Publisher<String> lines) {
        return store(null, lines);
    }

    private Mono<Imported> store(@Nullable Scope within, Publisher<String> lines) {
        requireNonNull(lines, "lines");
        return engine.operation("import", () -> new Import(engine, within).run(lines));
    }

    private Flux<String> lines(@Nullable Scope within, Vectors vectors) {
        boolean withVectors = requireNonNull(vectors, "vectors") == Vectors.INCLUDE;
        return engine.stream("export", () -> {
            EmbeddingSpace space = engine.embeddings()
                    .filter(model -> withVectors)
                    .map(model -> model.space())
                    .orElse(null);
            RefusedException.require(
                    space != null || !withVectors, "Exporting vectors needs the embedder, which names their model");
            Scan scan =
                    Scan.of(within == null ? List.of() : List.of(within), Scan.Rows.EVERY, Filter.any(), engine.now());
            var items = new AtomicLong();
            Flux<String> body = Flux.concat(
                            engine.scan(withVectors ? scan.withVectors() : scan)
                                    .map(row -> RecordLine.format(withVectors ? row : Row.of(row.record()))),
                            engine.states(within, "").map(Format::state))
                    .doOnNext(line -> items.incrementAndGet());
            return engine.open()
                    .thenMany(Flux.concat(
                            Mono.just(Format.header(space)), body, Mono.fromSupplier(() -> Format.end(items.get()))))
                    .publishOn(CallerThreads.SCHEDULER, 32);
        });
    }
}
