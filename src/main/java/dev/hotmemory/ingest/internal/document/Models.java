package dev.hotmemory.ingest.internal.document;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.ingest.internal.FactFinder;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.Scope;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Takes the chunks that need it through the embedder and the extractor, before the write and outside it. */
final class Models {
    /** So many chunks share one call of the embedder and one search for known records. */
    private static final int GROUP = 32;

    private final Engine engine;
    private final @Nullable FactFinder finder;
    private final int groupsAtOnce;

    Models(Engine engine, @Nullable FactFinder finder, ExtractionSettings settings) {
        this.engine = engine;
        this.finder = finder;
        this.groupsAtOnce = 2 + settings.concurrency() / GROUP;
    }

    /** Leaves the results in the delta's version. Equal chunks share theirs. */
    Mono<Void> prepare(Delta delta) {
        Version version = delta.version;
        Set<String> seen = new HashSet<>();
        List<Integer> waiting = IntStream.range(0, version.size())
                .filter(i -> (lacksVector(delta, i) || lacksFacts(delta, i)) && seen.add(version.hashes.get(i)))
                .boxed()
                .toList();
        return Flux.fromIterable(waiting)
                .buffer(GROUP)
                .flatMap(group -> embed(delta, group).thenMany(Flux.defer(() -> extract(delta, group))), groupsAtOnce)
                .index()
                .publishOn(CallerThreads.SCHEDULER)
                .doOnNext(done -> report(
                        version.document, new Document.Progress(done.getT1().intValue() + 1, waiting.size())))
                .then();
    }

    private boolean lacksVector(Delta delta, int index) {
        return engine.embeddings().isPresent()
                && delta.needsVector(index)
                && !delta.version.vectors.containsKey(delta.version.hashes.get(index));
    }

    private boolean lacksFacts(Delta delta, int index) {
        return finder != null
                && delta.needsExtraction(index)
                && !delta.version.facts.containsKey(delta.version.hashes.get(index));
    }

    private Mono<Void> embed(Delta delta, List<Integer> group) {
        Version version = delta.version;
        Map<String, String> hashes = new LinkedHashMap<>();
        group.stream()
                .filter(i -> lacksVector(delta, i))
                .forEach(i -> hashes.put(version.texts.get(i), version.hashes.get(i)));
        return Mono.justOrEmpty(engine.embeddings())
                .flatMapMany(embeddings -> embeddings.of(hashes.keySet()))
                .doOnNext(result -> {
                    if (result.failure() != null) {
                        throw result.failure();
                    }
                    for (int i = 0; i < result.texts().size(); i++) {
                        version.vectors.put(
                                requireNonNull(hashes.get(result.texts().get(i))),
                                result.vectors().get(i));
                    }
                })
                .then();
    }

    /**
     * Emits each index when it is done. Facts from documents are not among the known records: an extractor that left one
     * out as known would let it be retired while this chunk still states it.
     */
    private Flux<Integer> extract(Delta delta, List<Integer> group) {
        Version version = delta.version;
        Scope scope = version.keys.scope();
        FactFinder extractor = finder;
        Map<Integer, Extraction.Passage> passages = new LinkedHashMap<>();
        group.stream()
                .filter(i -> lacksFacts(delta, i))
                .forEach(i -> passages.put(
                        i, new Extraction.Passage(version.texts.get(i), delta.id(i), version.episode.observedAt())));
        if (extractor == null || passages.isEmpty()) {
            return Flux.fromIterable(group);
        }
        return extractor
                .known(scope, List.copyOf(passages.values()))
                .map(known -> known.stream()
                        .filter(record -> record.sources().stream().noneMatch(DocumentKeys::namesChunk))
                        .toList())
                .flatMapMany(known -> Flux.fromIterable(group)
                        .flatMap(i -> Mono.justOrEmpty(passages.get(i))
                                .flatMap(passage -> extractor.find(scope, List.of(passage), known))
                                .doOnNext(facts -> version.facts.put(
                                        version.hashes.get(i), Texts.by(version.episode.actor(), facts)))
                                .thenReturn(i)));
    }

    private void report(Document document, Document.Progress progress) {
        try {
            document.listener().accept(progress);
        } catch (RuntimeException e) {
            engine.meters().absorbed("load_progress", e);
        }
    }
}
