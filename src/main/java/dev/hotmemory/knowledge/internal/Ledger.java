package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.MemoryRecord;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Says which facts wait to be consolidated and which observations still stand, from what was read or is being planned. */
record Ledger(
        Function<RecordKey, @Nullable MemoryRecord> heads,
        Function<RecordKey, List<MemoryRecord>> citing,
        Function<StateKey, @Nullable String> states,
        Instant now) {

    static Ledger of(Workspace workspace) {
        return new Ledger(workspace::head, workspace::citing, workspace::state, workspace.now());
    }

    static Ledger of(Stream<MemoryRecord> records, List<State> states, Instant now) {
        Map<RecordKey, MemoryRecord> heads = new HashMap<>();
        records.filter(MemoryRecord::isCurrent).forEach(head -> heads.put(RecordKey.of(head.id()), head));
        Map<RecordKey, List<MemoryRecord>> citing = new HashMap<>();
        heads.values().stream()
                .filter(MemoryRecord::isObservation)
                .forEach(observation -> sourcesOf(observation)
                        .forEach(key -> citing.computeIfAbsent(key, none -> new ArrayList<>())
                                .add(observation)));
        Map<StateKey, String> values = new HashMap<>();
        states.forEach(state -> values.put(state.key(), state.value()));
        return new Ledger(heads::get, key -> citing.getOrDefault(key, List.of()), values::get, now);
    }

    /** Names all that {@link #pending} reads. */
    static void read(RecordKey fact, Lookup lookup) {
        lookup.heads().add(fact);
        lookup.cited().add(fact);
        lookup.states().add(Mark.key(fact));
    }

    static Stream<RecordKey> sourcesOf(MemoryRecord observation) {
        return observation.cited().map(RecordKey::of).distinct();
    }

    /** The key's fact, if it waits to be consolidated. */
    Optional<MemoryRecord> pending(RecordKey key) {
        return holding(key)
                .filter(fact -> markOf(fact)
                        .filter(mark ->
                                mark.observations() <= observationsOf(key).size())
                        .isEmpty());
    }

    /** Whether each of its sources still holds, and is as it was when it was consolidated. */
    boolean stands(MemoryRecord observation) {
        return sourcesOf(observation)
                .allMatch(key -> holding(key).flatMap(this::markOf).isPresent());
    }

    List<MemoryRecord> observationsOf(RecordKey fact) {
        return citing.apply(fact).stream().filter(MemoryRecord::isObservation).toList();
    }

    /** Empty if the fact has changed since it was marked. */
    Optional<Mark> markOf(MemoryRecord fact) {
        return Mark.parse(states.apply(Mark.key(RecordKey.of(fact.id()))))
                .filter(mark -> mark.digest().equals(Mark.digest(fact)));
    }

    /** The key's fact, unless it has lapsed or ended. */
    private Optional<MemoryRecord> holding(RecordKey key) {
        return Optional.ofNullable(heads.apply(key))
                .filter(head -> head.isStated() && !head.isLapsed(now))
                .filter(head -> head.validUntil() == null || head.validUntil().isAfter(now));
    }
}
