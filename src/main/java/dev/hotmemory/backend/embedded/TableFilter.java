package dev.hotmemory.backend.embedded;

import org.jspecify.annotations.Nullable;

/** Builds a filter of the entries table, a little with each settling, so that no open and no write waits long for it. */
final class TableFilter {
    /** 16 MiB do for six million records. A fuller filter only spares fewer searches. */
    private static final int BYTES =
            (int) Math.min(16 << 20, Runtime.getRuntime().maxMemory() / 64);

    private static final int ENTRIES_PER_STEP = 200_000;

    /** Made on the first step, so that only a process that writes enough to fill a tail spends heap on it. */
    private @Nullable EntryFilter filter;

    private byte @Nullable [] unread = Entries.FIRST_WITH_IDENTITY;

    /** Takes an entry that goes into the table. */
    void add(byte[] entry) {
        if (filter != null) {
            filter.add(entry);
        }
    }

    /** Takes more of the entries that were there before. */
    void readOn(Sql sql) {
        if (unread == null) {
            return;
        }
        filter = filter == null ? new EntryFilter(BYTES) : filter;
        var cursor = new Cursor(sql, null, unread, Bytes.after(Entries.keysWithin(null)));
        for (int i = 0; i < ENTRIES_PER_STEP && unread != null; i++) {
            unread = cursor.next();
            if (unread != null) {
                filter.add(unread);
            }
        }
    }

    /** The filter, once it has every entry. */
    @Nullable
    EntryFilter whole() {
        return unread == null ? filter : null;
    }
}
