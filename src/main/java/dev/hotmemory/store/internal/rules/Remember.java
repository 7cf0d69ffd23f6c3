package dev.hotmemory.store.internal.rules;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.List;

/** Remembers facts of one scope, all or none, with one answer for each. */
public record Remember(Scope scope, List<KeyedFact> facts) implements Write<List<Written>> {
    public static Remember of(Scope scope, List<Fact> facts) {
        return new Remember(
                scope, facts.stream().map(fact -> KeyedFact.of(scope, fact)).toList());
    }

    @Override
    public List<RecordKey> claims() {
        return facts.stream().flatMap(KeyedFact::claims).toList();
    }

    @Override
    public void alsoRead(Lookup lookup) {
        facts.forEach(fact -> lookup.twins().add(fact.fingerprint()));
    }

    @Override
    public int records() {
        return facts.size();
    }

    @Override
    public long bytes() {
        return facts.stream().mapToLong(fact -> Facts.bytes(fact.fact())).sum();
    }

    @Override
    public List<Written> plan(Workspace workspace) {
        return facts.stream().map(fact -> fact.remember(workspace)).toList();
    }
}
