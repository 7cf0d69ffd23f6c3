package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one read under the lease found of some slots: enough to check a commit's expectations and to plan its writes. */
final class Inventory {
    private final Set<Slot> inspected = new HashSet<>();
    private final Map<RecordKey, Row> heads = new HashMap<>();
    private final Map<RecordKey, List<RecordId>> cueIds;
    private final Map<StateKey, Long> versions = new HashMap<>();
    private final int dimensions;

    Inventory(Lookup lookup, Snapshot snapshot, List<Cells> rows) {
        inspected.addAll(LookupSql.inspectedKeys(lookup));
        inspected.addAll(lookup.states());
        snapshot.rows().stream()
                .filter(row -> row.record().isCurrent())
                .forEach(row -> heads.merge(
                        row.key(),
                        row,
                        (a, b) -> a.record().revision() > b.record().revision() ? a : b));
        snapshot.states().forEach(state -> versions.put(state.key(), state.version()));
        cueIds = LookupSql.rowsOf("cue", rows)
                .map(row -> Rows.id(row.text("id")))
                .distinct()
                .collect(Collectors.groupingBy(RecordKey::of));
        dimensions = Meta.of(rows)
                .orElseThrow(() -> Failures.malformed("the meta row"))
                .dimensions();
    }

    boolean covers(Collection<Slot> slots) {
        return inspected.containsAll(slots);
    }

    /** The slots that are not as the commit expects. */
    Set<Slot> lost(Commit commit) {
        Set<Slot> lost = new HashSet<>();
        for (Commit.KeyChange change : commit.keys()) {
            if (!isSame(change.expected(), heads.get(change.key()))) {
                lost.add(change.key());
            }
        }
        for (Commit.StateChange change : commit.states()) {
            if (versions.getOrDefault(change.key(), 0L) != change.expectedVersion()) {
                lost.add(change.key());
            }
        }
        return lost;
    }

    private static boolean isSame(@Nullable MemoryRecord expected, @Nullable Row stored) {
        if (expected == null || stored == null) {
            return expected == null && stored == null;
        }
        return expected.revision() == stored.record().revision()
                && expected.createdAt().equals(stored.record().createdAt());
    }

    /** The ids of the key's cue rows, with those whose record never landed. */
    List<RecordId> cueIds(RecordKey key) {
        return cueIds.getOrDefault(key, List.of());
    }

    /** Whether the cue row that this row needs is known to be stored. */
    boolean hasCueOf(Row row) {
        Row head = heads.get(row.key());
        return head != null
                && head.record().id().equals(row.record().id())
                && cueIds(row.key()).contains(row.record().id())
                && !row.record().cues().isEmpty()
                && Arrays.equals(head.cueVector(), row.cueVector());
    }

    int dimensions() {
        return dimensions;
    }
}
