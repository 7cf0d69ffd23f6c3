package dev.hotmemory.lifecycle;

import dev.hotmemory.backend.Count;
import dev.hotmemory.value.Kind;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * How many records a list of a scope would give.
 *
 * @param byKind a kind that is absent has none
 * @param lastWrite when the newest revision that is still stored was written; empty if there is none
 */
public record Counts(Map<Kind, Long> byKind, Optional<Instant> lastWrite) {
    static final Counts NONE = new Counts(Map.of(), Optional.empty());

    public Counts {
        byKind = Map.copyOf(byKind);
    }

    public long of(Kind kind) {
        return byKind.getOrDefault(kind, 0L);
    }

    public long total() {
        return byKind.values().stream().mapToLong(count -> count).sum();
    }

    Counts plus(Count count) {
        var sums = new HashMap<>(byKind);
        sums.merge(count.kind(), count.listed(), Long::sum);
        sums.values().remove(0L);
        return new Counts(
                sums, Optional.of(lastWrite.filter(count.lastWrite()::isBefore).orElse(count.lastWrite())));
    }
}
