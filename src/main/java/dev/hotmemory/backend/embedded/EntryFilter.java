package dev.hotmemory.backend.embedded;

import java.util.concurrent.atomic.AtomicLongArray;
import java.util.zip.CRC32C;

/**
 * A Bloom filter of the keys and fingerprints that some entries have, for one writer and any readers. Most writes are
 * new, and it spares them the search for what they might replace.
 */
final class EntryFilter {
    private final AtomicLongArray words;

    EntryFilter(int bytes) {
        words = new AtomicLongArray(Integer.highestOneBit(bytes / Long.BYTES));
    }

    void add(byte[] entry) {
        if (Entries.identityLength(entry) > 0) {
            long hash = hash(entry);
            words.setRelease(wordOf(hash), words.getPlain(wordOf(hash)) | bitsOf(hash));
        }
    }

    /** False if no entry that was added has the key or fingerprint of this prefix. */
    boolean mayHold(byte[] prefix) {
        long hash = hash(prefix);
        return (words.get(wordOf(hash)) & bitsOf(hash)) == bitsOf(hash);
    }

    private static long hash(byte[] entry) {
        var crc = new CRC32C();
        crc.update(entry, 0, Entries.identityLength(entry));
        return crc.getValue() * 0x9E3779B97F4A7C15L;
    }

    private int wordOf(long hash) {
        return (int) (hash >>> 20) & (words.length() - 1);
    }

    /** All three bits are in one word, so a test misses the processor's cache once. */
    private static long bitsOf(long hash) {
        return 1L << (hash >>> 58) | 1L << (hash >>> 52) | 1L << (hash >>> 46);
    }
}
