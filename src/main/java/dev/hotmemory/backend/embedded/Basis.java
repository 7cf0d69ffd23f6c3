package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The current rows that a read found, and the keys that had none, which spares the writer from looking for them again. */
record Basis(Tail tail, Map<RecordKey, Optional<Stored>> heads) {
    /** The key's current row now. */
    @Nullable
    Stored head(RecordKey key, Reader reader) {
        Optional<Stored> read = heads.get(key);
        // Any change of a key replaces its current row, and until the tail is replaced, a new key has a row in it.
        boolean holds = read != null
                && (read.isPresent()
                        ? reader.exists(read.get().id())
                        : reader.tail().equals(tail) && !tail.mayHold(Entries.head(key)));
        return holds ? requireNonNull(read).orElse(null) : reader.head(key, false);
    }
}
