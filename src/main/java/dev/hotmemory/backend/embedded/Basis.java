package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.RecordKey;
import java.util.Arrays;
import java.util.Set;

/** The keys that a read found absent, which spares the writer from searching the entries table for them again. */
record Basis(Tail tail, Set<RecordKey> absent) {
    /** Until the tail is replaced, a key that was created since the read has an entry in it. */
    boolean isStillAbsent(RecordKey key, Tail current) {
        if (!current.equals(tail) || !absent.contains(key)) {
            return false;
        }
        byte[] head = Entries.head(key);
        byte[] next = tail.ceiling(head);
        return next == null || Arrays.compareUnsigned(next, Bytes.after(head)) >= 0;
    }
}
