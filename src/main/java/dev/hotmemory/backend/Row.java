package dev.hotmemory.backend;

import dev.hotmemory.value.MemoryRecord;
import org.jspecify.annotations.Nullable;

/**
 * A revision as it is stored. Its vectors are finite, not zero, and not necessarily of unit length; no one changes them.
 *
 * @param vector of the content; null if it was written without an embedder, or was not asked for
 * @param cueVector of the cues; also null if it has no cues, or if that part of a commit never landed
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared, and copying vectors would cost every write.
public record Row(MemoryRecord record, float @Nullable [] vector, float @Nullable [] cueVector) {
    public static Row of(MemoryRecord record) {
        return new Row(record, null, null);
    }

    /** Whether an embedder would have anything to add. */
    public boolean lacksVector() {
        return vector == null || (cueVector == null && !record.cues().isEmpty());
    }

    public RecordKey key() {
        return RecordKey.of(record.id());
    }
}
