package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Every way to find a row, as byte strings in one sorted set. Each lookup is a range of it.
 *
 * <pre>
 * K scope / 0 key 0 0 revision    a superseded revision
 * K scope / 0 key 0 1             the current one
 * N hash(scope, facet) time id 0  current rows, newest first, under their own scope and each one above it
 * F hash(scope, fingerprint)      knowledge
 * C hash(scope, cited key)        current rows
 * T hash(scope, conversation) place
 * L forgetAfter id 0              current rows
 * </pre>
 *
 * Then come the row's kind and its id, highest first, and in K its createdAt and forgetAfter, for counting. An entry counts only while its row exists, and hashes can
 * collide, so whoever follows one checks the row.
 */
final class Entries {
    /** Deeper scopes share the newest-first lists of their ancestor at this depth, which bounds a row's entries. */
    private static final int LISTED_DEPTH = 4;

    private static final int SUPERSEDED = 0;
    private static final int CURRENT = 1;
    private static final int ROW_BYTES = 1 + Long.BYTES;
    private static final int TIMES_BYTES = 2 * Long.BYTES;

    /** The length of what {@link #newest} returns. */
    static final int LIST_PREFIX_BYTES = 1 + Long.BYTES;

    /** The facet that every row has. */
    static final String ANY = "";

    /** The entries from here to the last K are those that have an {@linkplain #identityLength identity}. */
    static final byte[] FIRST_WITH_IDENTITY = {'F'};

    private Entries() {}

    /** A record's entries, still to be {@linkplain #pointAt pointed at} its row. */
    static List<byte[]> of(MemoryRecord record) {
        List<Bytes> entries = new ArrayList<>();
        Bytes key = key(record.scope(), record.id().storedKey());
        entries.add(record.isCurrent() ? key.add(CURRENT) : key.add(SUPERSEDED).addLong(record.revision()));
        if (!record.isEpisode()) {
            entries.add(twins(Fingerprint.of(record)));
        }
        record.place().ifPresent(place -> entries.add(turn(record.scope(), place.conversation(), place.number())));
        if (record.isCurrent()) {
            addNewest(record, entries);
            if (!record.sources().isEmpty()) {
                record.cited().map(RecordKey::of).distinct().forEach(cited -> entries.add(citing(cited)));
            }
            if (record.forgetAfter() != null) {
                entries.add(lapsing(Micros.of(record.forgetAfter()))
                        .add(record.id().toString())
                        .add(0));
            }
        }
        entries.forEach(entry -> entry.add(RowCodec.number(record.kind())).addLong(0));
        key.addLong(Micros.of(record.createdAt())).addLong(Micros.of(record.forgetAfter()));
        List<byte[]> complete = new ArrayList<>(entries.size());
        entries.forEach(entry -> complete.add(entry.toArray()));
        return complete;
    }

    private static void addNewest(MemoryRecord record, List<Bytes> entries) {
        List<String> facets = new ArrayList<>(List.of(ANY));
        if (!record.subject().isEmpty()) {
            facets.add(subject(record.subject()));
        }
        record.tags().forEach(tag -> facets.add(tag(tag)));
        long newestFirst = ~ordered(Micros.of(record.createdAt()));
        byte[] id = Bytes.utf8(record.id().toString());
        String path = record.scope().path();
        for (int depth = 0, end = 0; depth < LISTED_DEPTH && end < path.length(); depth++) {
            end = endOfLabel(path, end);
            for (String facet : facets) {
                entries.add(hashed('N', path.substring(0, end), facet)
                        .addLong(newestFirst)
                        .add(id)
                        .add(0));
            }
        }
    }

    static byte[] pointAt(byte[] entry, long rowId) {
        ByteBuffer.wrap(entry).putLong(rowAt(entry) + 1, ~rowId);
        return entry;
    }

    static long rowId(byte[] entry) {
        return ~ByteBuffer.wrap(entry).getLong(rowAt(entry) + 1);
    }

    /** The least string above the entries that differ from this one only in their row, as after a replacement. */
    static byte[] afterEveryCopyOf(byte[] entry) {
        byte[] after = Arrays.copyOf(entry, rowAt(entry) + 1);
        after[after.length - 1] = (byte) 0xff;
        return after;
    }

    static Kind kind(byte[] entry) {
        return RowCodec.kind(entry[rowAt(entry)]);
    }

    /** Whether a K entry is that of a current revision. */
    static boolean isCurrent(byte[] keyEntry) {
        return keyEntry[afterZero(keyEntry, scopePrefixLength(keyEntry))] == CURRENT;
    }

    static long createdAt(byte[] keyEntry) {
        return ByteBuffer.wrap(keyEntry).getLong(keyEntry.length - TIMES_BYTES);
    }

    static long forgetAfter(byte[] keyEntry) {
        return ByteBuffer.wrap(keyEntry).getLong(keyEntry.length - Long.BYTES);
    }

    /** How much of a K entry all keys of its exact scope share. */
    static int scopePrefixLength(byte[] keyEntry) {
        return afterZero(keyEntry, 0);
    }

    /** The length of a prefix that spreads entries over some hundreds of groups: the scope, or the first byte of a hash. */
    static int groupLength(byte[] entry) {
        return entry[0] == 'K' ? scopePrefixLength(entry) : 2;
    }

    /** How much of a K or F entry names its key or fingerprint; 0 for the others. */
    static int identityLength(byte[] entry) {
        return switch (entry[0]) {
            case 'K' -> afterZero(entry, scopePrefixLength(entry));
            case 'F' -> 1 + Long.BYTES;
            default -> 0;
        };
    }

    static byte[] identity(byte[] entry) {
        return Arrays.copyOf(entry, identityLength(entry));
    }

    static Scope scope(byte[] keyEntry) {
        return Scope.ofPath(new String(keyEntry, 1, scopePrefixLength(keyEntry) - 3, StandardCharsets.UTF_8));
    }

    /** The prefix of all keys in a scope and below it, or in the store. */
    static byte[] keysWithin(@Nullable Scope scope) {
        return Bytes.utf8(scope == null ? "K" : "K" + scope.path() + "/");
    }

    static byte[] revisions(RecordKey key) {
        return key(key.scope(), key.storedKey()).toArray();
    }

    static byte[] head(RecordKey key) {
        return key(key.scope(), key.storedKey()).add(CURRENT).toArray();
    }

    static byte[] superseded(RecordId id) {
        return key(id.scope(), id.storedKey())
                .add(SUPERSEDED)
                .addLong(id.revision())
                .toArray();
    }

    /** The prefix of a list that holds at least the rows with this facet in the scope and below it. */
    static byte[] newest(Scope scope, String facet) {
        int end = 0;
        for (int depth = 0; depth < LISTED_DEPTH && end < scope.path().length(); depth++) {
            end = endOfLabel(scope.path(), end);
        }
        return hashed('N', scope.path().substring(0, end), facet).toArray();
    }

    static String subject(String subject) {
        return "s" + subject;
    }

    static String tag(String tag) {
        return "t" + tag;
    }

    static Bytes twins(Fingerprint fingerprint) {
        return start('F').addLong(hash(fingerprint.scope().path(), "") ^ fingerprint.digest());
    }

    static Bytes citing(RecordKey key) {
        return hashed('C', key.scope().path(), key.storedKey());
    }

    static Bytes turn(Scope scope, String conversation, long place) {
        return hashed('T', scope.path(), conversation).addLong(ordered(place));
    }

    static Bytes lapsing(long micros) {
        return start('L').addLong(ordered(micros));
    }

    private static int rowAt(byte[] entry) {
        return entry.length - ROW_BYTES - (entry[0] == 'K' ? TIMES_BYTES : 0);
    }

    private static int afterZero(byte[] entry, int from) {
        int at = from;
        while (entry[at] != 0) {
            at++;
        }
        return at + 1;
    }

    private static Bytes key(Scope scope, String storedKey) {
        return start('K').add(scope.path()).add('/').add(0).add(storedKey).add(0);
    }

    private static Bytes hashed(char index, String path, String name) {
        return start(index).addLong(hash(path, name));
    }

    private static Bytes start(char index) {
        return new Bytes(80).add(index);
    }

    private static long hash(String path, String name) {
        return Fingerprint.digest(path, name);
    }

    private static int endOfLabel(String path, int previousEnd) {
        int slash = path.indexOf('/', previousEnd + 1);
        return slash < 0 ? path.length() : slash;
    }

    /** Makes the order of the bytes that of the signed number. */
    private static long ordered(long number) {
        return number ^ Long.MIN_VALUE;
    }
}
