package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.Extent;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and analyzes the keys of an extent in small chunks, each from a snapshot of its own. */
final class Chunks {
    private static final int CHUNK_ROWS = 64;
    private static final int CHUNKS_PER_ROUND = 32;

    /** Never splits the entries of a key. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Range(byte[] start, byte[] end) {}

    /** The entries that one chunk reads, out of all those before {@code end}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Claim(List<byte[]> entries, byte[] end) {}

    private final Storage storage;
    private final Workers helpers;
    private final Extent extent;
    private final boolean terms;
    private final boolean vectors;
    private final Deque<Range> unread = new ArrayDeque<>();

    Chunks(Storage storage, Workers helpers, Extent extent, boolean terms, boolean vectors) {
        this.storage = storage;
        this.helpers = helpers;
        this.extent = extent;
        this.terms = terms;
        this.vectors = vectors;
        byte[] prefix = Entries.keysWithin(extent.scope());
        unread.push(new Range(prefix, Bytes.after(prefix)));
    }

    synchronized boolean hasNext() {
        return !unread.isEmpty();
    }

    /** Hands some more chunks to {@code sink}, from any thread and in any order. */
    void nextRound(Consumer<Map<RecordKey, List<Analyzed>>> sink) {
        helpers.share(CHUNKS_PER_ROUND, unused -> {
            Map<RecordKey, List<Analyzed>> chunk = new LinkedHashMap<>();
            for (List<Stored> revisions : next()) {
                chunk.put(revisions.get(0).row().key(), Stored.analyzed(revisions, extent.history(), terms));
            }
            if (!chunk.isEmpty()) {
                sink.accept(chunk);
            }
        });
    }

    private List<List<Stored>> next() {
        return hasNext() ? storage.read(this::read) : List.of();
    }

    /** The revisions of some keys. A key's entries end with that of its current revision. */
    private List<List<Stored>> read(Reader reader) {
        Claim claim = claim(reader);
        if (claim == null) {
            return List.of();
        }
        List<List<Stored>> keys = new ArrayList<>();
        List<Stored> revisions = new ArrayList<>();
        long bytes = 0;
        for (byte[] entry : claim.entries()) {
            Stored row = reader.row(Entries.rowId(entry), vectors);
            if (row == null) {
                continue;
            }
            revisions.add(row);
            bytes += row.bytes();
            if (row.record().isCurrent()) {
                keys.add(List.copyOf(revisions));
                revisions.clear();
                if (bytes >= Page.BYTES / 8) {
                    giveBack(new Range(Bytes.after(Entries.identity(entry)), claim.end()));
                    break;
                }
            }
        }
        return keys;
    }

    /** The next chunk, unless other threads have taken the last. Only this needs the lock, and it reads no row. */
    private synchronized @Nullable Claim claim(Reader reader) {
        Range range = unread.poll();
        if (range == null) {
            return null;
        }
        List<byte[]> entries = new ArrayList<>();
        Cursor cursor = reader.entries(range.start(), range.end());
        for (byte[] entry = cursor.next(); entry != null; entry = cursor.next()) {
            if (entries.size() >= CHUNK_ROWS) {
                byte[] key = Entries.identity(entry);
                if (!Arrays.equals(key, Entries.identity(entries.get(entries.size() - 1)))) {
                    giveBack(new Range(key, range.end()));
                    return new Claim(entries, key);
                }
            }
            if (extent.history() || Entries.isCurrent(entry)) {
                entries.add(entry);
            }
        }
        return new Claim(entries, range.end());
    }

    private synchronized void giveBack(Range range) {
        unread.push(range);
    }
}
