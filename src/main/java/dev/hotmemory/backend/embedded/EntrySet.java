package dev.hotmemory.backend.embedded;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Entries in order, for one writer and any readers. Most start with a hash, so sharding them by their first bits keeps
 * each skip list short, and its path in the processor's cache.
 */
final class EntrySet {
    /** The low five bits of an entry's letter, and the ten bits after it. */
    private static final int SHARDS = 1 << 15;

    private final AtomicReferenceArray<@Nullable NavigableSet<byte[]>> shards = new AtomicReferenceArray<>(SHARDS);

    void add(byte[] entry) {
        int index = shardOf(entry);
        NavigableSet<byte[]> shard = shards.get(index);
        if (shard == null) {
            shard = new ConcurrentSkipListSet<>(Arrays::compareUnsigned);
            shards.set(index, shard);
        }
        shard.add(entry);
    }

    /** The first entry from {@code start} up to, and not including, {@code end}. */
    byte @Nullable [] first(byte[] start, byte[] end) {
        for (int index = shardOf(start), last = shardOf(end); index <= last; index++) {
            NavigableSet<byte[]> shard = shards.get(index);
            byte[] entry = shard == null ? null : shard.ceiling(start);
            if (entry != null) {
                return Arrays.compareUnsigned(entry, end) < 0 ? entry : null;
            }
        }
        return null;
    }

    /** In order. */
    Stream<byte[]> stream() {
        return IntStream.range(0, SHARDS)
                .mapToObj(shards::get)
                .flatMap(shard -> shard == null ? Stream.empty() : shard.stream());
    }

    private static int shardOf(byte[] entry) {
        int second = entry.length > 1 ? entry[1] & 0xff : 0;
        int third = entry.length > 2 ? entry[2] & 0xff : 0;
        return (entry[0] & 0x1f) << 10 | second << 2 | third >> 6;
    }
}
