package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Orders the writes of a commit so that the caller's retry completes it, wherever it stopped. Nothing spans two tables,
 * and the writes of one stage run at once.
 *
 * <ol>
 *   <li>Cue rows go. Before their records, because a retry that finds no record deletes nothing; and before a record
 *       takes the id of an orphan, which would lend it a wrong vector.
 *   <li>Records go. Cue rows whose absence a retry would not notice come, as orphans for the moment.
 *   <li>Records and the other cue rows come. A revision and its predecessor's link are in one load.
 *   <li>State entries change, in one load, as they vouch for the records.
 * </ol>
 */
final class WriteOrder {
    private final Inventory inventory;
    private final float[] noVector;
    private final List<String> staleCues = new ArrayList<>();
    private final Map<Table, List<String>> deleted = new HashMap<>();
    private final Map<Table, List<List<?>>> written = new HashMap<>();
    private final Set<Table> revised = new HashSet<>();
    private final List<List<?>> cues = new ArrayList<>();
    private boolean cuesFirst;

    private WriteOrder(Inventory inventory) {
        this.inventory = inventory;
        this.noVector = new float[inventory.dimensions()];
    }

    static List<List<Write>> of(Commit commit, Inventory inventory) {
        var order = new WriteOrder(inventory);
        commit.keys().forEach(order::add);
        return Stream.concat(order.recordStages(), stateStages(commit.states()))
                .map(stage ->
                        stage.stream().filter(write -> !write.rows().isEmpty()).toList())
                .toList();
    }

    private void add(Commit.KeyChange change) {
        MemoryRecord expected = change.expected();
        long kept = expected == null || change.deletes() ? 0 : expected.revision();
        if (expected != null && change.deletes()) {
            List<String> ids = deleted.computeIfAbsent(Table.of(expected.kind()), table -> new ArrayList<>());
            LongStream.rangeClosed(1, expected.revision())
                    .forEach(revision -> ids.add(change.key().at(revision).toString()));
        }
        Set<RecordId> recued = new HashSet<>();
        for (Row row : change.replaced()) {
            revised.add(Table.of(row.record().kind()));
            addRecord(row);
            if (!inventory.hasCueOf(row)) {
                recued.add(row.record().id());
                addCue(row);
            }
        }
        for (Row row : change.added()) {
            addRecord(row);
            addCue(row);
        }
        inventory.cueIds(change.key()).stream()
                .filter(id -> id.revision() > kept || recued.contains(id))
                .forEach(id -> staleCues.add(id.toString()));
    }

    private void addRecord(Row row) {
        written.computeIfAbsent(Table.of(row.record().kind()), table -> new ArrayList<>())
                .add(Rows.of(row.record(), sized(row.vector())));
    }

    private void addCue(Row row) {
        if (!row.record().cues().isEmpty()) {
            cues.add(List.of(row.record().id().toString(), sized(row.cueVector())));
            // The store repairs the cue row of a current revision, and only if it has an embedder.
            cuesFirst |= !row.record().isCurrent() || row.cueVector() == null;
        }
    }

    /** The engine compares vectors of different sizes without complaint. */
    private float[] sized(float @Nullable [] vector) {
        RefusedException.require(
                vector == null || vector.length == noVector.length, "A vector's size is not that of the database");
        return vector == null ? noVector : vector;
    }

    private Stream<List<Write>> recordStages() {
        List<Write> going = new ArrayList<>();
        deleted.forEach((table, ids) -> going.add(Write.delete(table, ids)));
        List<Write> coming = new ArrayList<>();
        written.forEach((table, rows) ->
                coming.add(new Write(table, revised.contains(table) ? Write.Mode.UPSERT : Write.Mode.INSERT, rows)));
        var newCues = new Write(Table.CUE, Write.Mode.INSERT, cues);
        List<Write> between = new ArrayList<>();
        (cuesFirst ? between : coming).add(newCues);
        return Stream.of(List.of(Write.delete(Table.CUE, staleCues)), going, between, coming);
    }

    /** Entries that go along with others that come are first given version 0, which makes the change one load. */
    private static Stream<List<Write>> stateStages(List<Commit.StateChange> changes) {
        List<List<?>> rows = new ArrayList<>();
        List<StateKey> gone = new ArrayList<>();
        for (Commit.StateChange change : changes) {
            if (change instanceof Commit.Put put) {
                rows.add(Rows.of(put.state()));
            } else if (change instanceof Commit.Delete && change.expectedVersion() != 0) {
                gone.add(change.key());
            }
        }
        if (!rows.isEmpty()) {
            gone.forEach(key -> rows.add(Rows.of(new State(key, 0, ""))));
        }
        return Stream.of(
                List.of(new Write(Table.STATE, Write.Mode.UPSERT, rows)),
                List.of(Write.delete(Table.STATE, gone.stream().map(Rows::id).toList())));
    }
}
