package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.Scope;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The searchable form of some keys. Docs are appended to slots and never change, and a removal only stamps the slot
 * with a version. So one thread at a time changes the index while searches read earlier {@link View}s without a lock.
 */
public final class ScopeIndex {
    private static final long ALIVE = Long.MAX_VALUE;
    private static final int EMPTY_BYTES = 1024;
    private static final int MIN_DEAD_TO_REBUILD = 64;

    /** Turns are found in runs of this many places. */
    static final int RUN_OF_TURNS = 16;

    record RunOfTurns(Scope scope, String conversation, long run) {}

    /** The index as it was at one version. Arrays are by slot, and the first {@code size} slots are in use. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record View(
            int size,
            long version,
            long bytes,
            Doc[] docs,
            byte[] kinds,
            int[] words,
            long[] lapses,
            long[] removals,
            VectorColumn vectors,
            VectorColumn cueVectors,
            Postings<String> terms,
            Postings<RunOfTurns> turns) {}

    private final Map<RecordKey, Integer> firstSlots = new HashMap<>();
    private final VectorColumn vectors = new VectorColumn();
    private final VectorColumn cueVectors = new VectorColumn();
    private final Postings<String> terms = new Postings<>();
    private final Postings<RunOfTurns> turns = new Postings<>();
    private Doc[] docs = new Doc[0];
    private byte[] kinds = new byte[0];
    private int[] words = new int[0];
    private long[] lapses = new long[0];
    private long[] removals = new long[0];
    private int size;
    private int dead;
    private long version;
    private long docBytes;

    /** Makes these the key's only docs, from the next view on. */
    public void put(RecordKey key, List<Analyzed> revisions) {
        Integer first = revisions.isEmpty() ? firstSlots.remove(key) : firstSlots.put(key, size);
        for (int slot = first == null ? size : first; slot < size && keyAt(slot).equals(key); slot++) {
            removals[slot] = version;
            dead++;
        }
        for (Analyzed revision : revisions) {
            int slot = append(revision.doc, revision.terms.words());
            vectors.add(slot, revision.vector);
            cueVectors.add(slot, revision.cueVector);
            revision.terms.frequencies().forEach((term, frequency) -> terms.add(term, slot, frequency));
        }
    }

    Set<RecordKey> keys() {
        return Set.copyOf(firstSlots.keySet());
    }

    /** What has been put so far. */
    public View view() {
        return new View(
                size,
                version++,
                bytes(),
                docs,
                kinds,
                words,
                lapses,
                removals,
                vectors.view(),
                cueVectors.view(),
                terms,
                turns);
    }

    private long bytes() {
        return EMPTY_BYTES + docBytes + vectors.bytes() + cueVectors.bytes() + terms.bytes() + turns.bytes();
    }

    /** This index, or a copy without the removed docs once they are a third of it. */
    ScopeIndex compacted() {
        if (dead < MIN_DEAD_TO_REBUILD || 3L * dead < size) {
            return this;
        }
        var copy = new ScopeIndex();
        var newSlots = new int[size];
        Arrays.fill(newSlots, -1);
        for (int slot = 0; slot < size; slot++) {
            if (removals[slot] == ALIVE) {
                copy.firstSlots.putIfAbsent(keyAt(slot), copy.size);
                newSlots[slot] = copy.append(docs[slot], words[slot]);
            }
        }
        copy.vectors.addAll(vectors, newSlots);
        copy.cueVectors.addAll(cueVectors, newSlots);
        copy.terms.copy(terms, newSlots);
        return copy;
    }

    private RecordKey keyAt(int slot) {
        return RecordKey.of(docs[slot].record().id());
    }

    @SuppressWarnings("EnumOrdinal") // It is never stored.
    private int append(Doc doc, int wordCount) {
        if (size == docs.length) {
            int capacity = size + size / 2 + 8;
            docs = Arrays.copyOf(docs, capacity);
            kinds = Arrays.copyOf(kinds, capacity);
            words = Arrays.copyOf(words, capacity);
            lapses = Arrays.copyOf(lapses, capacity);
            removals = Arrays.copyOf(removals, capacity);
        }
        int slot = size++;
        docs[slot] = doc;
        kinds[slot] = (byte) doc.record().kind().ordinal();
        words[slot] = wordCount;
        lapses[slot] = doc.lapse();
        removals[slot] = ALIVE;
        Place place = doc.place();
        if (place != null) {
            turns.add(
                    new RunOfTurns(
                            doc.record().scope(), place.conversation(), Math.floorDiv(place.number(), RUN_OF_TURNS)),
                    slot,
                    Math.floorMod(place.number(), RUN_OF_TURNS));
        }
        docBytes += doc.bytes();
        return slot;
    }
}
