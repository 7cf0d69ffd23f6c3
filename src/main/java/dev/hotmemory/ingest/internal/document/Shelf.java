package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Reads stored documents. */
public final class Shelf {
    private static final int PAGE = 500;

    private final Engine engine;

    public Shelf(Engine engine) {
        this.engine = engine;
    }

    public Mono<StoredDocument> get(Scope scope, String name) {
        DocumentKeys keys = DocumentKeys.of(scope, name);
        return read(keys, List.of()).flatMap(found -> Mono.justOrEmpty(header(keys, found)));
    }

    public Flux<StoredDocument> list(Scope scope) {
        return engine.states(scope, DocumentKeys.HEADER_PREFIX)
                .map(state -> Manifest.parseHeader(DocumentKeys.of(state.key()), state.value()));
    }

    public Flux<MemoryRecord> chunks(Scope scope, String name) {
        DocumentKeys keys = DocumentKeys.of(scope, name);
        return get(scope, name)
                .flatMapMany(document -> Flux.range(1, document.chunks())
                        .map(keys::chunk)
                        .buffer(PAGE)
                        .concatMap(page -> read(keys, page).map(found -> inOrder(keys, document, page, found)))
                        .concatMapIterable(chunks -> chunks, 1));
    }

    private static List<MemoryRecord> inOrder(
            DocumentKeys keys, StoredDocument document, List<RecordKey> page, Snapshot found) {
        if (!header(keys, found).equals(Optional.of(document))) {
            throw new ConflictException("The document changed while it was read");
        }
        Map<RecordKey, MemoryRecord> heads = new HashMap<>();
        found.records()
                .filter(record -> record.isCurrent() && record.isEpisode())
                .forEach(head -> heads.put(RecordKey.of(head.id()), head));
        return page.stream().map(heads::get).filter(Objects::nonNull).toList();
    }

    private Mono<Snapshot> read(DocumentKeys keys, List<RecordKey> chunks) {
        Lookup lookup = Lookup.forReading();
        lookup.states().add(keys.header());
        lookup.heads().addAll(chunks);
        return engine.read(lookup);
    }

    private static Optional<StoredDocument> header(DocumentKeys keys, Snapshot found) {
        return found.state(keys.header()).map(state -> Manifest.parseHeader(keys, state.value()));
    }
}
