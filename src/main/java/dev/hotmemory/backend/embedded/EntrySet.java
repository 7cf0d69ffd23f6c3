package dev.hotmemory.backend.embedded;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Entries in order, for one writer and any readers. Finding the place of each as it comes would miss the processor's
 * cache at every step. So they are only dealt into groups by how they start, and a group is sorted when it is read.
 */
final class EntrySet {
    private static final Comparator<byte[]> ORDER = Arrays::compareUnsigned;
    private static final int BYTES_PER_GROUP = 320;

    /** The heap that an entry takes beside its bytes. */
    static final int BYTES_PER_ENTRY = 32;

    /** By their prefixes. */
    private final NavigableMap<byte[], Group> inOrder = new ConcurrentSkipListMap<>(ORDER);

    /** The same groups, for the writer. */
    private final Map<ByteBuffer, Group> byPrefix = new HashMap<>();

    private long bytes;

    EntrySet() {
        inOrder.put(new byte[0], new Group()); // Stays empty, and gives every search a group to start from.
    }

    void add(byte[] entry) {
        int length = Entries.groupLength(entry);
        Group group = byPrefix.get(ByteBuffer.wrap(entry, 0, length));
        if (group == null) {
            byte[] prefix = Arrays.copyOf(entry, length);
            group = new Group();
            byPrefix.put(ByteBuffer.wrap(prefix), group);
            inOrder.put(prefix, group);
            bytes += length + BYTES_PER_GROUP;
        }
        group.add(entry);
        bytes += entry.length + BYTES_PER_ENTRY;
    }

    /** About how much heap it takes. */
    long bytes() {
        return bytes;
    }

    /** The first entry from {@code start} up to, and not including, {@code end}. */
    byte @Nullable [] first(byte[] start, byte[] end) {
        for (Map.Entry<byte[], Group> group = inOrder.floorEntry(start);
                group != null && ORDER.compare(group.getKey(), end) < 0;
                group = inOrder.higherEntry(group.getKey())) {
            byte[][] entries = group.getValue().sorted();
            int at = placeOf(start, entries, 0);
            if (at < entries.length) {
                return ORDER.compare(entries[at], end) < 0 ? entries[at] : null;
            }
        }
        return null;
    }

    /** In order. */
    Stream<byte[]> stream() {
        return inOrder.values().stream().flatMap(group -> Arrays.stream(group.sorted()));
    }

    private static int placeOf(byte[] entry, byte[][] entries, int from) {
        int at = Arrays.binarySearch(entries, from, entries.length, entry, ORDER);
        return at < 0 ? -at - 1 : at;
    }

    private static final class Group {
        /** Bounds the sorting that a reader can be left with. */
        private static final int MAX_UNSORTED = 1024;

        private final List<byte[]> unsorted = new ArrayList<>();
        private byte[][] sorted = {};

        synchronized void add(byte[] entry) {
            unsorted.add(entry);
            if (unsorted.size() == MAX_UNSORTED) {
                sorted();
            }
        }

        /** The array never changes. */
        synchronized byte[][] sorted() {
            if (unsorted.isEmpty()) {
                return sorted;
            }
            unsorted.sort(ORDER);
            var merged = new byte[sorted.length + unsorted.size()][];
            int from = 0;
            for (int i = 0; i < unsorted.size(); i++) {
                int to = placeOf(unsorted.get(i), sorted, from);
                System.arraycopy(sorted, from, merged, from + i, to - from);
                merged[to + i] = unsorted.get(i);
                from = to;
            }
            System.arraycopy(sorted, from, merged, from + unsorted.size(), sorted.length - from);
            unsorted.clear();
            sorted = merged;
            return merged;
        }
    }
}
