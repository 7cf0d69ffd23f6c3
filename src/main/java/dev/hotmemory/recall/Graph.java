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
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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
        return engine.read(lookup).map(snapshot -> Stages.merge(found, neighbours(byEntity(lookup, snapshot), stages)));
    }

    private Map<String, Map<RecordId, MemoryRecord>> byEntity(Lookup lookup, Snapshot snapshot) {
        Map<String, Map<RecordId, MemoryRecord>> byEntity = new HashMap<>();
        lookup.tagged().forEach(tagged -> byEntity.put(tagged.tag(), new HashMap<>()));
        snapshot.records()
                .forEach(record -> record.tags().stream()
                        .map(byEntity::get)
                        .filter(Objects::nonNull)
                        .forEach(members -> members.put(record.id(), record)));
        return byEntity;
    }

    /** They may take the places that are free, or else half of them. */
    private List<Ranked> neighbours(Map<String, Map<RecordId, MemoryRecord>> byEntity, Stages stages) {
        Map<RecordKey, Ranked> ranked = new HashMap<>();
        found.forEach(result -> ranked.put(RecordKey.of(result.candidate().id()), result));
        int places = Math.max(query.limit / 2, query.limit - hits.size());
        Set<RecordId> seen = new HashSet<>();
        List<Ranked> neighbours = new ArrayList<>();
        for (Pull pull : seeds().flatMap(seed -> pulls(seed, byEntity))
                .sorted(Pull.STRONGEST_FIRST)
                .toList()) {
            MemoryRecord fact = pull.fact();
            Ranked own = ranked.get(RecordKey.of(fact.id()));
            boolean gains = own == null || (own.candidate().id().equals(fact.id()) && own.score() < pull.score());
            if (neighbours.size() < places && gains && seen.add(fact.id())) {
                Ranked base =
                        own == null ? new Ranked(Candidate.of(fact, Double.NaN, Double.NaN, 0, 0, new int[0]), 0) : own;
                neighbours.add(stages.plus(base, Signal.ENTITIES, pull.score() - base.score()));
            }
        }
        return neighbours;
    }

    private Stream<Pull> pulls(Ranked seed, Map<String, Map<RecordId, MemoryRecord>> byEntity) {
        Map<RecordId, MemoryRecord> facts = new HashMap<>();
        Map<RecordId, Double> shared = new HashMap<>();
        entitiesOf(seed).map(byEntity::get).filter(Objects::nonNull).forEach(members -> {
            double rarity = 1 / Math.sqrt(Math.max(1, members.size() - 1));
            members.keySet().forEach(id -> shared.merge(id, rarity, Double::sum));
            facts.putAll(members);
        });
        facts.remove(seed.candidate().id());
        double last = hits.get(hits.size() - 1).score();
        return facts.values().stream().filter(this::isSelected).map(fact -> {
            double strength = Math.tanh(0.5 * shared.getOrDefault(fact.id(), 0.0));
            return new Pull(fact, strength, last + strength * (seed.score() - last));
        });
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
