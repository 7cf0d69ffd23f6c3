package dev.hotmemory.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.store.Store;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.List;

/** Checks on what a memory holds after contention or a crash. */
public final class Chains {
    private Chains() {}

    /** The revisions of a key, which must run from 1 with each superseded by the next, and only the last current. */
    public static List<MemoryRecord> wholeHistory(Store store, Scope scope, String key) {
        List<MemoryRecord> history = store.history(scope, key).collectList().block();
        for (int i = 0; i < history.size(); i++) {
            RecordId id = RecordId.of(scope, key, i + 1);
            assertThat(history.get(i).id()).isEqualTo(id);
            assertThat(history.get(i).supersededBy()).isEqualTo(i + 1 < history.size() ? id.withRevision(i + 2) : null);
        }
        return history;
    }

    /** How a writer reports an acknowledged write. */
    public static String receipt(RecordId id, String content) {
        return id + " " + content;
    }

    /** The {@link #receipt} of every revision in the scope, whose chains must all be whole. */
    public static List<String> receipts(Store store, Scope scope) {
        return store.list(scope).map(MemoryRecord::key).distinct().collectList().block().stream()
                .flatMap(key -> wholeHistory(store, scope, key).stream())
                .map(record -> receipt(record.id(), record.content()))
                .toList();
    }
}
