package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Counts records by exact scope and kind from their key entries, without reading their rows. */
final class Counts {
    private static final int ENTRIES_PER_READ = 4096;

    private final long now;
    private final List<Count> counts = new ArrayList<>();
    private final long[] listed = new long[Kind.values().length];
    private final long[] lastWrites = new long[listed.length];
    /** What the key entries of the scope that is being counted start with. */
    private byte[] scopePrefix = {};

    private Counts(Instant now) {
        this.now = Micros.now(now);
        Arrays.fill(lastWrites, Long.MIN_VALUE);
    }

    static List<Count> of(Storage storage, List<Scope> scopes, Instant now) {
        var counts = new Counts(now);
        if (scopes.isEmpty()) {
            counts.addAll(storage, Entries.keysWithin(null));
        }
        Scope.outermost(scopes).forEach(scope -> counts.addAll(storage, Entries.keysWithin(scope)));
        counts.endScope();
        return counts.counts;
    }

    private void addAll(Storage storage, byte[] prefix) {
        Optional<byte[]> next = Optional.of(prefix);
        while (next.isPresent()) {
            byte[] start = next.get();
            next = storage.read(reader -> addSome(reader, reader.entries(start, Bytes.after(prefix))));
        }
    }

    /** Stops only between keys, and returns where to go on. */
    private Optional<byte[]> addSome(Reader reader, Cursor cursor) {
        int seen = 0;
        for (byte[] entry = cursor.next(); entry != null; entry = cursor.next()) {
            seen++;
            if (reader.hasRow(entry)) {
                add(entry);
                if (seen >= ENTRIES_PER_READ && Entries.isCurrent(entry)) {
                    return Optional.of(Entries.afterEveryCopyOf(entry));
                }
            }
        }
        return Optional.empty();
    }

    private void add(byte[] entry) {
        int length = Entries.scopePrefixLength(entry);
        if (!Arrays.equals(entry, 0, length, scopePrefix, 0, scopePrefix.length)) {
            endScope();
            scopePrefix = Arrays.copyOf(entry, length);
        }
        int kind = RowCodec.number(Entries.kind(entry));
        listed[kind] += Entries.isCurrent(entry) && Entries.forgetAfter(entry) > now ? 1 : 0;
        lastWrites[kind] = Math.max(lastWrites[kind], Entries.createdAt(entry));
    }

    private void endScope() {
        for (int kind = 0; kind < listed.length; kind++) {
            if (lastWrites[kind] != Long.MIN_VALUE) {
                counts.add(new Count(
                        Entries.scope(scopePrefix),
                        RowCodec.kind(kind),
                        listed[kind],
                        Micros.instant(lastWrites[kind])));
            }
        }
        Arrays.fill(listed, 0);
        Arrays.fill(lastWrites, Long.MIN_VALUE);
    }
}
