package dev.hotmemory.recall;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/**
 * The graph arm: facts that share an entity with the best hits, from one read.
 *
 * <p>A hit pulls such a fact from the score of the last result towards its own, the harder the rarer the entities that
 * they share. That needs no unit, so it suits every ranking, and an entity that most facts have moves almost nothing.
 */
final class Graph {
    private static final int SEEDS = 10;
    private static final int ENTITIES = 16;
    private static final int FEWEST_FOR_AN_ENTITY = 50;
    private static final int MOST_FOR_AN_ENTITY = 200;

    private final Selection selection;
    private final RecallQuery.Settings query;
    private final List<Ranked> found;
    private final List<Ranked> hits;
    private final Map<RecordId, MemoryRecord> records;

    /** How far a fact is pulled, and the score that this gives it. */
    private record Pull(MemoryRecord fact, double strength, double score) {
        static final Comparator<Pull> STRONGEST_FIRST = Comparator.comparingDouble(Pull::score)
                .thenComparingDouble(Pull::strength)
                .reversed()
                .thenComparing(Pull::fact, MemoryRecord.NEWEST_FIRST);
    }

    /** @param records those of {@code found} */
    Graph(Selection selection, RecallQuery.Settings query, List<Ranked> found, Map<RecordId, MemoryRecord> records) {
        this.selection = selection;
        this.query = query;
        this.found = found;
        this.records = records;
        this.hits = found.stream()
                .filter(result -> !Stages.isEpisode(result))
                .limit(query.limit)
                .toList();
    }

    /** The results with the neighbours among them. Reads nothing if the best hits have no entity. */
    Mono<List<Ranked>> expand(Engine engine, Stages stages) {
        int cap = Math.min(Math.max(query.limit, FEWEST_FOR_AN_ENTITY), MOST_FOR_AN_ENTITY);
        Lookup lookup = Lookup.forReading();
        seeds().flatMap(this::entitiesOf)
                .distinct()
                .limit(ENTITIES)
                .forEach(tag -> lookup.tagged().add(new Lookup.Tagged(selection.scopes(), tag, selection.now(), cap)));
        if (lookup.tagged().isEmpty()) {
            return Mono.just(found);
        }
        return engine.read(lookup).map(snapshot -> Stages.merge(found, neighbours(pulls(lookup, snapshot), stages)));
    }

    /** They may take the places that are free, or else half of them. */
    private List<Ranked> neighbours(List<Pull> pulls, Stages stages) {
        Map<RecordKey, Ranked> ranked = new HashMap<>();
        found.forEach(result -> ranked.put(RecordKey.of(result.candidate().id()), result));
        int places = Math.max(query.limit / 2, query.limit - hits.size());
        Queue<Pull> line = new PriorityQueue<>(Pull.STRONGEST_FIRST);
        line.addAll(pulls);
        List<Ranked> neighbours = new ArrayList<>();
        while (neighbours.size() < places && !line.isEmpty()) {
            Pull pull = line.remove();
            MemoryRecord fact = pull.fact();
            Ranked own = ranked.get(RecordKey.of(fact.id()));
            if (own == null) {
                var unscored = new Ranked(Candidate.of(fact, Double.NaN, Double.NaN, 0, 0, new int[0]), 0);
                neighbours.add(stages.plus(unscored, Signal.ENTITIES, pull.score()));
            } else if (own.candidate().id().equals(fact.id()) && own.score() < pull.score()) {
                neighbours.add(stages.plus(own, Signal.ENTITIES, pull.score() - own.score()));
            }
        }
        return neighbours;
    }

    /** The strongest pull on each fact that was reached. */
    private List<Pull> pulls(Lookup lookup, Snapshot snapshot) {
        Map<RecordId, MemoryRecord> reached = new HashMap<>();
        snapshot.records().forEach(record -> reached.put(record.id(), record));
        Map<String, Integer> sizes = new HashMap<>();
        lookup.tagged().forEach(tagged -> sizes.put(tagged.tag(), 0));
        reached.values()
                .forEach(fact -> fact.tags().forEach(tag -> sizes.computeIfPresent(tag, (same, size) -> size + 1)));
        Map<String, List<Ranked>> seedsOf = new HashMap<>();
        seeds().forEach(seed -> entitiesOf(seed)
                .filter(sizes::containsKey)
                .forEach(tag ->
                        seedsOf.computeIfAbsent(tag, none -> new ArrayList<>()).add(seed)));
        return reached.values().stream()
                .filter(this::isSelected)
                .flatMap(fact -> strongestPull(fact, seedsOf, sizes).stream())
                .toList();
    }

    private Optional<Pull> strongestPull(
            MemoryRecord fact, Map<String, List<Ranked>> seedsOf, Map<String, Integer> sizes) {
        IdentityHashMap<Ranked, Double> shared = new IdentityHashMap<>(SEEDS);
        for (String tag : fact.tags()) {
            double rarity = 1 / Math.sqrt(Math.max(1, sizes.getOrDefault(tag, 0) - 1));
            seedsOf.getOrDefault(tag, List.of()).forEach(seed -> shared.merge(seed, rarity, Double::sum));
        }
        double last = hits.get(hits.size() - 1).score();
        return shared.entrySet().stream()
                .filter(seed -> !seed.getKey().candidate().id().equals(fact.id()))
                .map(seed -> {
                    double strength = Math.tanh(0.5 * seed.getValue());
                    return new Pull(
                            fact, strength, last + strength * (seed.getKey().score() - last));
                })
                .min(Pull.STRONGEST_FIRST);
    }

    /** Only current revisions are found by tag, so a recall of the past reaches those that were valid then. */
    private boolean isSelected(MemoryRecord fact) {
        Instant asOf = selection.asOf();
        return !fact.isEpisode()
                && fact.isListed(selection.now())
                && selection.covers(fact.scope())
                && selection.filter().matches(fact)
                && (asOf == null
                        || (fact.isValidAt(asOf)
                                && fact.beginning().filter(asOf::isBefore).isEmpty()));
    }

    private Stream<Ranked> seeds() {
        return hits.stream().limit(SEEDS);
    }

    private Stream<String> entitiesOf(Ranked hit) {
        return requireNonNull(records.get(hit.candidate().id())).tags().stream().filter(Tags::isEntity);
    }
}
