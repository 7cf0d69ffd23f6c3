package dev.hotmemory.backend.embedded;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The entries of the newest rows, which are not in the entries table yet.
 *
 * <p>Entries land all over their table, so writing them with their rows would dirty several pages for each row. Instead
 * a commit only appends rows, and their entries <i>settle</i> later, many to a page. After a crash the tail is rebuilt
 * from the rows. The writer adds an entry before it commits, so an entry counts only for a reader that sees its row.
 */
final class Tail {
    private static final long MIN_BYTES = 24 << 20;
    private static final long MAX_BYTES =
            Math.min(48 << 20, Runtime.getRuntime().maxMemory() / 24);
    private static final int BYTES_PER_SETTLED_ROW = 48;
    private static final int FILTER_BYTES = 256 << 10;

    private final EntrySet entries = new EntrySet();
    private final EntryFilter filter = new EntryFilter(FILTER_BYTES);
    private final @Nullable EntryFilter tableFilter;
    private final Set<Long> deletedRows = ConcurrentHashMap.newKeySet();
    private final long fullBytes;
    private final long lastSettledRow;
    private volatile boolean listsDeletedRows = true;
    private volatile boolean hasOrphans;
    private long staleBytes;

    /** @param tableFilter has all entries that settled before this tail began, if there is one */
    Tail(long lastSettledRow, @Nullable EntryFilter tableFilter) {
        // Settling rewrites most pages of the table, so a larger table has to settle less often.
        this.fullBytes = Math.min(MAX_BYTES, Math.max(MIN_BYTES, BYTES_PER_SETTLED_ROW * lastSettledRow));
        this.lastSettledRow = lastSettledRow;
        this.tableFilter = tableFilter;
    }

    /** Takes the {@linkplain Entries#of entries} of a row. */
    void add(List<byte[]> ofRow, long rowId) {
        for (byte[] entry : ofRow) {
            filter.add(entry);
            entries.add(Entries.pointAt(entry, rowId));
        }
    }

    /** False if none of the newest rows has the key or fingerprint of this prefix. */
    boolean mayHold(byte[] prefix) {
        return filter.mayHold(prefix);
    }

    /** The same for the older rows. */
    boolean tableMayHold(byte[] prefix) {
        return tableFilter == null || tableFilter.mayHold(prefix);
    }

    /** Notes the entry of a row that is being deleted, which the next settling has to remove. */
    void addStale(byte[] entry) {
        if (isFull()) {
            listsDeletedRows = false; // One erasure can delete more rows than the heap could list.
        } else {
            deletedRows.add(Entries.rowId(entry));
        }
        staleBytes += entry.length + EntrySet.BYTES_PER_ENTRY;
    }

    /** Notes that a transaction failed, and so left entries that have no row and must not settle. */
    void markOrphans() {
        hasOrphans = true;
    }

    boolean hasOrphans() {
        return hasOrphans;
    }

    /** Whether a row that has an entry is sure to exist, in a snapshot whose highest row is {@code lastRow}. */
    boolean vouchesFor(long rowId, long lastRow) {
        return listsDeletedRows && rowId <= (hasOrphans ? lastSettledRow : lastRow) && !deletedRows.contains(rowId);
    }

    /** The first entry from {@code start} up to, and not including, {@code end}. */
    byte @Nullable [] first(byte[] start, byte[] end) {
        return entries.first(start, end);
    }

    /** In order, without those of rows that are known to be deleted. */
    Stream<byte[]> entries() {
        // A transaction that failed may have noted a row that it did not get to delete.
        return hasOrphans || deletedRows.isEmpty()
                ? entries.stream()
                : entries.stream().filter(entry -> !deletedRows.contains(Entries.rowId(entry)));
    }

    boolean isEmpty() {
        return entries.bytes() + staleBytes == 0;
    }

    boolean isFull() {
        return entries.bytes() + staleBytes >= fullBytes;
    }
}
