package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.ingest.internal.FactFinder;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Reads a document, runs the models on what changed, and writes it if no one else has meanwhile. Otherwise, again. */
public final class Loader {
    private final Engine engine;
    private final Models models;

    public Loader(Engine engine, @Nullable FactFinder finder, ExtractionSettings settings) {
        this.engine = engine;
        this.models = new Models(engine, finder, settings);
    }

    public Mono<Loaded> load(Scope scope, Document document) {
        return run(DocumentWrite.Mode.LOAD, scope, document);
    }

    public Mono<Loaded> append(Scope scope, Document addition) {
        return run(DocumentWrite.Mode.APPEND, scope, addition);
    }

    /** Emits whether there was a document, which is when there is a watermark. */
    public Mono<Boolean> delete(Scope scope, String name) {
        return run(DocumentWrite.Mode.DELETE, scope, Document.plainText(name, ""))
                .map(loaded -> !loaded.watermark().isEmpty());
    }

    private Mono<Loaded> run(DocumentWrite.Mode mode, Scope scope, Document document) {
        Fence fence = engine.pipeline().fence();
        return Mono.fromSupplier(() -> new Version(scope, document))
                .subscribeOn(CallerThreads.SCHEDULER) // Cutting a long text is too slow for an event loop.
                .flatMap(version -> {
                    Mono<Loaded> once = Mono.defer(() -> attempt(mode, version, fence))
                            .map(loaded -> loaded.orElseThrow(Loader::lost));
                    return document.expectedWatermark() == null
                            ? once.retryWhen(engine.retries().onConflict())
                            : once;
                })
                .publishOn(CallerThreads.SCHEDULER);
    }

    private static ConflictException lost() {
        return new ConflictException("Another writer changed the document meanwhile");
    }

    private Mono<Optional<Loaded>> attempt(DocumentWrite.Mode mode, Version version, Fence fence) {
        return read(version, mode == DocumentWrite.Mode.APPEND, fence, Lookup.forReading())
                .flatMap(delta -> {
                    boolean idle = new DocumentWrite(mode, delta).isIdle();
                    return models.prepare(delta)
                            .then(Mono.defer(() -> idle && version.facts.isEmpty()
                                    ? Mono.just(Optional.of(
                                            delta.result(Version.watermarkOf(delta.stored), List.of(), List.of())))
                                    : engine.pipeline().submitPatiently(new DocumentWrite(mode, delta), fence)));
                });
    }

    /** One read, unless the stored version has more pages than the new one. An append reads its keys when it writes. */
    private Mono<Delta> read(Version version, boolean appends, Fence fence, Lookup lookup) {
        DocumentKeys keys = version.keys;
        lookup.states().add(keys.header());
        if (!appends) {
            lookup.states().addAll(Manifest.pages(keys, 0, Math.max(1, version.size())));
            IntStream.rangeClosed(1, version.size() + Delta.LOOKAHEAD)
                    .forEach(number -> lookup.heads().add(keys.chunk(number)));
        }
        return engine.read(lookup, fence).flatMap(snapshot -> {
            Map<StateKey, String> states = new HashMap<>();
            Map<RecordKey, MemoryRecord> heads = new HashMap<>();
            snapshot.states().forEach(state -> states.put(state.key(), state.value()));
            snapshot.records()
                    .filter(MemoryRecord::isCurrent)
                    .forEach(head -> heads.put(RecordKey.of(head.id()), head));
            StoredDocument stored = Manifest.header(keys, states::get);
            Lookup more = Lookup.forReading();
            more.states().addAll(Manifest.pages(keys, 0, stored == null || appends ? 0 : stored.chunks()));
            if (lookup.states().containsAll(more.states())) {
                return Mono.just(new Delta(version, stored, appends, states::get, heads::get));
            }
            return read(version, appends, fence, more);
        });
    }
}
