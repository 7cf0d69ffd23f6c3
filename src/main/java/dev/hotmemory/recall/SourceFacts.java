package dev.hotmemory.recall;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The facts that the observations among some results were drawn from. */
record SourceFacts(Map<RecordKey, MemoryRecord> facts) {
    static final SourceFacts NONE = new SourceFacts(Map.of());

    /** The results in which each observation has taken the place of its best source, and its other sources are gone. */
    static List<Ranked> preferObservations(List<Ranked> results, Map<RecordId, MemoryRecord> records) {
        Map<RecordKey, Ranked> standIns = new HashMap<>();
        for (Ranked result : results) {
            sourcesOf(requireNonNull(records.get(result.candidate().id())))
                    .forEach(id -> standIns.putIfAbsent(RecordKey.of(id), result));
        }
        Set<RecordId> seen = new HashSet<>();
        return results.stream()
                .map(result ->
                        standIns.getOrDefault(RecordKey.of(result.candidate().id()), result))
                .filter(result -> seen.add(result.candidate().id()))
                .toList();
    }

    /** One read for those that are not at hand, or none. */
    static Mono<SourceFacts> read(Engine engine, List<MemoryRecord> results, Collection<MemoryRecord> atHand) {
        Map<RecordKey, MemoryRecord> facts = new HashMap<>();
        atHand.stream().filter(MemoryRecord::isCurrent).forEach(fact -> facts.put(RecordKey.of(fact.id()), fact));
        Lookup lookup = Lookup.forReading();
        results.stream()
                .flatMap(SourceFacts::sourcesOf)
                .filter(id -> !facts.containsKey(RecordKey.of(id)))
                .forEach(lookup.revisions()::add);
        if (lookup.revisions().isEmpty()) {
            return Mono.just(new SourceFacts(facts));
        }
        return engine.read(lookup).map(found -> {
            found.records()
                    .filter(fact -> lookup.revisions().contains(fact.id()))
                    .forEach(fact -> facts.put(RecordKey.of(fact.id()), fact));
            return new SourceFacts(facts);
        });
    }

    /** The records, with each observation's facts in its place. */
    List<MemoryRecord> behind(List<MemoryRecord> records) {
        return records.stream()
                .flatMap(record -> record.isObservation()
                        ? sourcesOf(record)
                                .map(id -> facts.get(RecordKey.of(id)))
                                .filter(Objects::nonNull)
                        : Stream.of(record))
                .toList();
    }

    /** Fills the budget in the order of the records. A fact that several observations share counts once. */
    List<Recall.Evidence> evidence(List<MemoryRecord> records, Budget budget) {
        List<Recall.Evidence> evidence = new ArrayList<>();
        Set<RecordId> counted = new HashSet<>();
        long room = budget.size();
        for (MemoryRecord observation :
                records.stream().filter(MemoryRecord::isObservation).toList()) {
            List<MemoryRecord> fitting = new ArrayList<>();
            for (MemoryRecord fact : behind(List.of(observation))) {
                int size = counted.contains(fact.id()) ? 0 : budget.counter().count(fact.content());
                if (size <= room) {
                    room -= size;
                    counted.add(fact.id());
                    fitting.add(fact);
                }
            }
            evidence.add(new Recall.Evidence(
                    observation,
                    List.copyOf(fitting),
                    fitting.size() == sourcesOf(observation).count()));
        }
        return List.copyOf(evidence);
    }

    private static Stream<RecordId> sourcesOf(MemoryRecord record) {
        return record.isObservation() ? record.cited() : Stream.empty();
    }
}
