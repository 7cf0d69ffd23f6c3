package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.model.Extractor;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Searcher;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.store.internal.support.Permits;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** One call of the extractor: it gets the records that are already known, and what it returns is not trusted. */
public final class FactFinder {
    private static final int KNOWN_RECORDS = 10;
    private static final int QUERY_LENGTH = 6000;
    /** An extractor splits a long text into many requests, so it gets the timeout once for each part of this length. */
    private static final int LENGTH_PER_TIMEOUT = 10_000;

    private static final List<Extraction.Passage> PROBE = List.of(new Extraction.Passage("Hello.", null, null));

    private final Engine engine;
    private final Searcher searcher;
    private final Extractor extractor;
    private final ZoneId zone;
    private final Duration timeout;
    private final Permits permits;

    public FactFinder(Engine engine, Extractor extractor, ZoneId zone, ExtractionSettings settings) {
        this.engine = engine;
        this.searcher = new Searcher(engine);
        this.extractor = extractor;
        this.zone = zone;
        this.timeout = settings.timeout();
        this.permits = new Permits(settings.concurrency());
    }

    /** Facts that are ready to be remembered in the scope, dated by the passages that they cite. Writes nothing. */
    public Mono<List<KeyedFact>> find(Scope scope, List<Extraction.Passage> passages) {
        return permits.run(
                known(scope, passages).flatMap(known -> extract(scope, new Extraction(passages, zone, known))));
    }

    /**
     * The same, leaving out the passages that the extractor refuses, as a content filter may. A refusal of a harmless text
     * too, as with a wrong key, is still an error.
     */
    Mono<List<KeyedFact>> findPastRefusals(Scope scope, List<Extraction.Passage> passages) {
        return find(scope, PROBE, List.of())
                .thenMany(Flux.fromIterable(passages))
                .concatMap(passage -> find(scope, List.of(passage))
                        .doOnError(
                                RefusedException.class,
                                refusal -> engine.meters().absorbed("refused_turn", refusal))
                        .onErrorComplete(RefusedException.class))
                .concatMapIterable(facts -> facts)
                .collectList();
    }

    /** The same, given the known records. */
    public Mono<List<KeyedFact>> find(Scope scope, List<Extraction.Passage> passages, List<MemoryRecord> known) {
        return permits.run(extract(scope, new Extraction(passages, zone, known)));
    }

    /** The scope's records that the passages may repeat or correct. */
    public Mono<List<MemoryRecord>> known(Scope scope, List<Extraction.Passage> passages) {
        return Mono.defer(() -> {
            String query = Text.head(new Extraction(passages, zone, List.of()).text(), QUERY_LENGTH);
            var selection = new Selection(List.of(scope), Filter.knowledge(), engine.now(), null);
            return searcher.search(selection, query, Ranking.HYBRID, KNOWN_RECORDS)
                    .map(hits -> hits.stream()
                            .map(Hit::record)
                            .filter(record -> record.scope().equals(scope) && record.isStated())
                            .toList());
        });
    }

    private Mono<List<KeyedFact>> extract(Scope scope, Extraction extraction) {
        return engine.model(
                        "extract",
                        "The extractor",
                        timeout.multipliedBy(1 + extraction.text().length() / LENGTH_PER_TIMEOUT),
                        () -> extractor.extract(extraction).single())
                .map(facts -> facts.stream()
                        .flatMap(fact -> admit(scope, fact, extraction))
                        .toList());
    }

    /** One bad fact is dropped, as it would otherwise fail its window on every try. */
    private Stream<KeyedFact> admit(Scope scope, Fact fact, Extraction extraction) {
        try {
            RefusedException.require(fact.kind() != Kind.EPISODE, "An extracted fact cannot be an episode");
            boolean replacesKnown =
                    extraction.known().stream().anyMatch(record -> record.id().equals(fact.replaces()));
            return Stream.of(KeyedFact.of(
                    scope, grounded(replacesKnown ? fact : fact.without(Fact.Field.REPLACES), extraction.passages())));
        } catch (RefusedException bad) {
            engine.meters().absorbed("extracted_fact", bad);
            return Stream.empty();
        }
    }

    /** Keeps the fact's free-text sources, lets it cite only the passages, and dates it by the last that it cites. */
    private static Fact grounded(Fact fact, List<Extraction.Passage> passages) {
        List<Extraction.Passage> named = passages.stream()
                .filter(passage -> passage.episode() != null
                        && fact.sources().contains(passage.episode().toString()))
                .toList();
        Set<String> sources = new LinkedHashSet<>(fact.sources());
        sources.removeIf(source -> RecordId.parse(source).isPresent());
        Instant observed = null;
        for (Extraction.Passage passage : named.isEmpty() ? passages : named) {
            if (passage.episode() != null) {
                sources.add(passage.episode().toString());
            }
            observed = passage.at() == null ? observed : passage.at();
        }
        Fact cited = fact.withSources(List.copyOf(sources));
        return observed == null || fact.observedAt() != null ? cited : cited.withObservedAt(observed);
    }
}
