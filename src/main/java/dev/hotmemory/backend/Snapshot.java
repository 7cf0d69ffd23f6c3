package dev.hotmemory.backend;

import dev.hotmemory.value.MemoryRecord;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The answer to a {@link Lookup}: what exists of it, in any order. Extra and repeated rows are harmless.
 *
 * @param basis anything that the backend wants handed back in {@link Commit#basis()}
 */
public record Snapshot(
        List<Row> rows, List<State> states, @Nullable Object basis) {
    public Snapshot(List<Row> rows, List<State> states) {
        this(rows, states, null);
    }

    public Stream<MemoryRecord> records() {
        return rows.stream().map(Row::record);
    }

    public Optional<State> state(StateKey key) {
        return states.stream().filter(state -> state.key().equals(key)).findAny();
    }
}
