package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.State;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Writes;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The knowledge at or below a scope, with its marks. It is no snapshot, so each write checks what it says again. */
record Survey(List<MemoryRecord> records, List<State> marks, Ledger ledger) {
    static Mono<Survey> read(Engine engine, Scope scope) {
        Instant now = engine.now();
        return Mono.zip(
                engine.scan(Scan.of(List.of(scope), Scan.Rows.CURRENT, Filter.knowledge(), now))
                        .map(Row::record)
                        .collectList(),
                engine.states(scope, Mark.PREFIX).collectList(),
                (records, marks) -> new Survey(records, marks, Ledger.of(records.stream(), marks, now)));
    }

    /** Deletes the observations whose sources have ended, or were changed by a writer that knows nothing of them. */
    Stream<Write<Boolean>> removals() {
        return fallen().map(observation -> {
            RecordKey key = RecordKey.of(observation.id());
            List<Slot> claims = new ArrayList<>(List.of(key));
            Ledger.sourcesOf(observation).forEach(source -> claims.addAll(List.of(source, Mark.key(source))));
            return Writes.of(key.scope(), claims, workspace -> {
                MemoryRecord head = workspace.head(key);
                return head != null
                        && head.isObservation()
                        && !Ledger.of(workspace).stands(head)
                        && !workspace.delete(key).isEmpty();
            });
        });
    }

    /** The facts that wait, or will once the removals are done. Those of one scope and subject are together, oldest first. */
    List<MemoryRecord> waiting() {
        Set<RecordKey> freed = fallen().flatMap(Ledger::sourcesOf).collect(Collectors.toSet());
        return records.stream()
                .filter(fact -> freed.contains(RecordKey.of(fact.id()))
                        || ledger.pending(RecordKey.of(fact.id())).isPresent())
                .sorted(Comparator.comparing(MemoryRecord::scope)
                        .thenComparing(MemoryRecord::subject, String.CASE_INSENSITIVE_ORDER)
                        .thenComparing(MemoryRecord::createdAt)
                        .thenComparing(MemoryRecord::key))
                .toList();
    }

    private Stream<MemoryRecord> fallen() {
        return records.stream().filter(record -> record.isObservation() && !ledger.stands(record));
    }
}
