package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.value.MemoryRecord;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the keys of a workspace by a trait of their rows. It is built on first use, and may name too many. */
final class KeyIndex<T> {
    private final Function<MemoryRecord, Stream<T>> traits;
    private final Supplier<Stream<Row>> rows;
    private @Nullable Map<T, Set<RecordKey>> keys;

    KeyIndex(Function<MemoryRecord, Stream<T>> traits, Supplier<Stream<Row>> rows) {
        this.traits = traits;
        this.rows = rows;
    }

    void add(Row row) {
        Map<T, Set<RecordKey>> built = keys;
        if (built != null) {
            traits.apply(row.record())
                    .forEach(trait -> built.computeIfAbsent(trait, none -> new LinkedHashSet<>())
                            .add(row.key()));
        }
    }

    List<RecordKey> keysWith(T trait) {
        Map<T, Set<RecordKey>> built = keys;
        if (built == null) {
            built = new HashMap<>();
            keys = built;
            rows.get().forEach(this::add);
        }
        return List.copyOf(built.getOrDefault(trait, Set.of()));
    }

    boolean has(MemoryRecord record, T trait) {
        return traits.apply(record).anyMatch(trait::equals);
    }
}
