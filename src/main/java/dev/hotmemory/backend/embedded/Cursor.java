package dev.hotmemory.backend.embedded;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Walks a range of entries in order, merging the table with the tail. It holds no statement open between calls. */
final class Cursor {
    private static final int MAX_FETCH = 128;

    private final Sql sql;
    private final @Nullable Tail tail;
    private final byte[] end;
    private final Queue<byte[]> fetched = new ArrayDeque<>();
    private byte @Nullable [] unfetched;
    private byte @Nullable [] recent;
    private int fetchSize = 2;

    /** From {@code start} up to, and not including, {@code end}. The tail is null if it has nothing there. */
    Cursor(Sql sql, @Nullable Tail tail, byte[] start, byte[] end) {
        this.sql = sql;
        this.tail = tail;
        this.end = end;
        this.unfetched = start;
        this.recent = recentFrom(start);
    }

    /** Over the entries of one key or fingerprint, which it looks for only where they may be. */
    static Cursor ofIdentity(Sql sql, Tail tail, byte[] prefix) {
        var cursor = new Cursor(sql, tail.mayHold(prefix) ? tail : null, prefix, Bytes.after(prefix));
        cursor.unfetched = tail.tableMayHold(prefix) ? prefix : null;
        return cursor;
    }

    /** The next entry, or null at the end. */
    byte @Nullable [] next() {
        if (fetched.isEmpty() && unfetched != null) {
            fetch(unfetched);
        }
        byte[] unsettled = recent;
        int order = unsettled == null ? -1 : fetched.isEmpty() ? 1 : Arrays.compareUnsigned(fetched.peek(), unsettled);
        if (unsettled != null && order >= 0) {
            recent = recentFrom(Bytes.successor(unsettled));
        }
        return order <= 0 ? fetched.poll() : unsettled;
    }

    private byte @Nullable [] recentFrom(byte[] start) {
        return tail == null ? null : tail.first(start, end);
    }

    private void fetch(byte[] start) {
        unfetched = null;
        sql.query(
                "SELECT entry FROM entries WHERE entry >= ? AND entry < ? ORDER BY entry",
                rows -> {
                    while (unfetched == null && rows.next()) {
                        byte[] entry = rows.getBytes(1);
                        fetched.add(entry);
                        unfetched = fetched.size() == fetchSize ? Bytes.successor(entry) : null;
                    }
                    return true;
                },
                start,
                end);
        fetchSize = Math.min(MAX_FETCH, 8 * fetchSize);
    }
}
