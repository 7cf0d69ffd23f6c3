package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.PutRules;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * Stores the summaries of some facts and marks those as consolidated. It answers with nothing, and stores nothing, if a
 * fact changed while the consolidator ran or someone else has consolidated it.
 */
record BatchWrite(List<MemoryRecord> facts, List<Summary> summaries) implements Write<Optional<List<Written>>> {
    @Override
    public Scope scope() {
        return facts.get(0).scope();
    }

    @Override
    public List<RecordKey> claims() {
        return Stream.concat(keys(), summaries.stream().map(Summary::key)).toList();
    }

    @Override
    public void alsoRead(Lookup lookup) {
        keys().forEach(key -> Ledger.read(key, lookup));
    }

    @Override
    public long bytes() {
        return summaries.stream()
                .mapToLong(summary -> Facts.bytes(summary.fact()))
                .sum();
    }

    @Override
    public Optional<List<Written>> plan(Workspace workspace) {
        Ledger ledger = Ledger.of(workspace);
        if (!facts.stream()
                .allMatch(fact -> ledger.pending(RecordKey.of(fact.id()))
                        .filter(fact::equals)
                        .isPresent())) {
            return Optional.empty();
        }
        facts.stream()
                .filter(fact ->
                        ledger.markOf(fact).isEmpty()) // Whatever still cites it is left from before it changed.
                .forEach(fact -> ObservationCascade.dropObservations(workspace, RecordKey.of(fact.id())));
        List<Written> written = new ArrayList<>();
        for (Summary summary : summaries) {
            if (workspace.head(summary.key()) == null) {
                written.add(PutRules.put(workspace, summary.key(), summary.fact(), false));
            }
        }
        for (MemoryRecord fact : facts) {
            RecordKey key = RecordKey.of(fact.id());
            int observations = ledger.observationsOf(key).size();
            workspace.putState(Mark.key(key), new Mark(Mark.digest(fact), observations).format());
            if (observations > 0) {
                // A commit checks only the keys that it changes, and must lose to a correction of this one.
                workspace.put(fact);
            }
        }
        return Optional.of(written);
    }

    private Stream<RecordKey> keys() {
        return facts.stream().map(fact -> RecordKey.of(fact.id()));
    }
}
