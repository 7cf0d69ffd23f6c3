package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.Extent;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads and analyzes the keys of an extent in small chunks, each from a snapshot of its own. */
final class Chunks {
    private static final int CHUNK_KEYS = 128;
    private static final int CHUNKS_PER_ROUND = 16;

    private final Storage storage;
    private final Workers helpers;
    private final Extent extent;
    private final boolean terms;
    private final boolean vectors;
    private byte @Nullable [] position;

    Chunks(Storage storage, Workers helpers, Extent extent, boolean terms, boolean vectors) {
        this.storage = storage;
        this.helpers = helpers;
        this.extent = extent;
        this.terms = terms;
        this.vectors = vectors;
        this.position = Entries.keysWithin(extent.scope());
    }

    synchronized boolean hasNext() {
        return position != null;
    }

    /** Hands some more chunks to {@code sink}, from any thread: while one thread reads, another analyzes. */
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

    private synchronized List<List<Stored>> next() {
        return position == null ? List.of() : storage.read(this::read);
    }

    /** A key's entries end with that of its current revision, so a chunk never splits a key. */
    private List<List<Stored>> read(Reader reader) {
        Cursor cursor = reader.entries(requireNonNull(position), Bytes.after(Entries.keysWithin(extent.scope())));
        position = null;
        List<List<Stored>> keys = new ArrayList<>();
        List<Stored> revisions = new ArrayList<>();
        long bytes = 0;
        for (byte[] entry = cursor.next(); entry != null; entry = cursor.next()) {
            Stored row =
                    extent.history() || Entries.isCurrent(entry) ? reader.row(Entries.rowId(entry), vectors) : null;
            if (row == null) {
                continue;
            }
            revisions.add(row);
            bytes += row.bytes();
            if (row.record().isCurrent()) {
                keys.add(List.copyOf(revisions));
                revisions.clear();
                if (keys.size() == CHUNK_KEYS || bytes >= Page.BYTES / 4) {
                    position = Bytes.after(Entries.revisions(row.row().key()));
                    break;
                }
            }
        }
        return keys;
    }
}
