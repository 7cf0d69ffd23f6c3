package dev.hotmemory.backend.embedded;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;

/**
 * The entries of the newest rows, which are not in the entries table yet.
 *
 * <p>Entries land all over their table, so writing them with their rows would dirty several pages for each row. Instead
 * a commit only appends rows, and their entries <i>settle</i> later, many to a page. After a crash the tail is rebuilt
 * from the rows. The writer adds an entry before it commits, so an entry counts only for a reader that sees its row.
 */
final class Tail {
    private static final long MIN_BYTES = 8 << 20;
    private static final long MAX_BYTES =
            Math.min(32 << 20, Runtime.getRuntime().maxMemory() / 16);
    private static final int BYTES_PER_SETTLED_ROW = 32;
    private static final int BYTES_PER_NODE = 56;

    private final NavigableSet<byte[]> entries = new ConcurrentSkipListSet<>(Arrays::compareUnsigned);
    private final Set<Long> deletedRows = ConcurrentHashMap.newKeySet();
    private final long fullBytes;
    private volatile long vouchedUpTo;
    private boolean hasOrphans;
    private long bytes;

    Tail(long lastSettledRow) {
        // Settling rewrites most pages of the table, so a larger table has to settle less often.
        this.fullBytes = Math.max(MIN_BYTES, Math.min(MAX_BYTES, BYTES_PER_SETTLED_ROW * lastSettledRow));
        this.vouchedUpTo = lastSettledRow;
    }

    void add(byte[] entry) {
        entries.add(entry);
        bytes += entry.length + BYTES_PER_NODE;
    }

    /** Notes the entry of a row that is being deleted, which the next settling has to remove. */
    void addStale(byte[] entry) {
        if (isFull()) {
            vouchedUpTo = 0; // One erasure can delete more rows than the heap could list.
        } else {
            deletedRows.add(Entries.rowId(entry));
        }
        bytes += entry.length + BYTES_PER_NODE;
    }

    /** Notes that a transaction failed, and so left entries that have no row and must not settle. */
    void markOrphans() {
        hasOrphans = true;
    }

    boolean hasOrphans() {
        return hasOrphans;
    }

    /** Whether a row that has an entry is sure to exist. */
    boolean vouchesFor(long rowId) {
        return rowId <= vouchedUpTo && !deletedRows.contains(rowId);
    }

    /** The first entry that is not below {@code from}. */
    byte @Nullable [] ceiling(byte[] from) {
        return entries.ceiling(from);
    }

    /** In order. */
    Iterable<byte[]> entries() {
        return entries;
    }

    boolean isEmpty() {
        return bytes == 0;
    }

    boolean isFull() {
        return bytes >= fullBytes;
    }
}
