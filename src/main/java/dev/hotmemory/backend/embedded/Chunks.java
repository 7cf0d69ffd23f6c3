package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the keys of an extent and analyzes them, a bounded chunk at a time, each from a snapshot of its own. */
final class Chunks {
    private static final int KEYS_PER_SLICE = 64;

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

    boolean hasNext() {
        return position != null;
    }

    Map<RecordKey, List<Analyzed>> next() {
        List<List<Stored>> keys = storage.read(this::read);
        List<List<Analyzed>> analyzed = new ArrayList<>(Collections.nCopies(keys.size(), List.of()));
        helpers.share(keys.size(), KEYS_PER_SLICE, (from, to) -> {
            for (int i = from; i < to; i++) {
                analyzed.set(i, Analyzed.ofKey(keys.get(i), extent.history(), terms));
            }
        });
        Map<RecordKey, List<Analyzed>> chunk = new LinkedHashMap<>();
        for (int i = 0; i < keys.size(); i++) {
            chunk.put(keys.get(i).get(0).row().key(), analyzed.get(i));
        }
        return chunk;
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
            bytes += row.bytes() + 1024;
            if (row.record().isCurrent()) {
                keys.add(List.copyOf(revisions));
                revisions.clear();
                if (bytes >= 2 * Page.BYTES) {
                    position = Bytes.after(Entries.revisions(row.row().key()));
                    break;
                }
            }
        }
        return keys;
    }
}
