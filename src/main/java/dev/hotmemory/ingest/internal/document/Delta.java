package dev.hotmemory.ingest.internal.document;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.model.internal.Tokens;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** How a version differs from what is stored after an offset. An index counts from 0 at that offset. */
final class Delta {
    /** How many keys past the end are looked at, for the chunks of a write that landed in part. One may be blank. */
    static final int LOOKAHEAD = 2;

    final Version version;
    final @Nullable StoredDocument stored;
    final int offset;
    final List<Manifest.Entry> entries;

    private final List<@Nullable MemoryRecord> heads = new ArrayList<>();
    private final Map<String, Integer> storedAt = new HashMap<>();
    private final Set<String> distrusted = new HashSet<>();
    private final Set<String> wanted;
    private final boolean adopts;

    /** Refuses a key that holds something else. */
    Delta(
            Version version,
            @Nullable StoredDocument stored,
            boolean appends,
            Function<StateKey, @Nullable String> states,
            Function<RecordKey, @Nullable MemoryRecord> records) {
        int last = stored == null ? 0 : stored.chunks();
        this.version = version;
        this.stored = stored;
        this.offset = appends ? last : 0;
        this.entries = Manifest.entries(version.keys, offset, last, states);
        this.wanted = new HashSet<>(version.hashes);
        version.requireExpected(stored);
        Chunker.requireCount(offset + version.size());
        for (int i = 0; i < version.size() + LOOKAHEAD; i++) {
            heads.add(records.apply(key(i)));
        }
        for (int i = 0; i < entries.size(); i++) {
            storedAt.putIfAbsent(entries.get(i).hash(), i);
        }
        // The Python library marks no chunk. One equal chunk shows that those under these keys are of this document.
        this.adopts = stored == null && IntStream.range(0, version.size()).anyMatch(this::stays);
        for (int i = 0; i < version.size(); i++) {
            requireFree(i, heads.get(i));
            if (isListed(i) && !stays(i)) {
                distrusted.add(version.hashes.get(i)); // It was forgotten or overwritten, perhaps with its facts.
            }
        }
    }

    RecordKey key(int index) {
        return version.keys.chunk(offset + index + 1);
    }

    /** Whether the record under the index's key is this document's to replace. */
    boolean owns(int index, MemoryRecord head) {
        boolean unmarked = head.isEpisode() && head.payload().isEmpty();
        return version.keys.hasMarked(head)
                || (unmarked && index < entries.size() && head.revision() > 1)
                || (unmarked && adopts && index < version.size());
    }

    void requireFree(int index, @Nullable MemoryRecord head) {
        if (head != null && index < version.size() && !version.isBlank(index) && !owns(index, head)) {
            throw new RefusedException(
                    "The key of chunk " + (offset + index + 1) + " holds a record that is not part of this document");
        }
    }

    /** Whether the stored episode has this chunk's text already. */
    boolean stays(int index) {
        MemoryRecord head = index < version.size() ? heads.get(index) : null;
        return head != null && head.isEpisode() && head.content().equals(version.texts.get(index));
    }

    RecordId id(int index) {
        return stays(index) ? requireNonNull(heads.get(index)).id() : key(index).at(1);
    }

    /** Where the stored version has this chunk's text, or -1. */
    int origin(int index) {
        String hash = version.hashes.get(index);
        return hash.isEmpty() || distrusted.contains(hash) ? -1 : storedAt.getOrDefault(hash, -1);
    }

    boolean needsVector(int index) {
        return !version.isBlank(index) && !stays(index) && origin(index) < 0;
    }

    boolean needsExtraction(int index) {
        return !version.isBlank(index)
                && (origin(index) < 0 || !entries.get(origin(index)).extracted());
    }

    /** The indexes at which an episode or an entry changes, those past the new end included. */
    List<Integer> touched(List<String> tags) {
        return IntStream.range(0, Math.max(entries.size(), heads.size()))
                .filter(i -> isTouched(i, tags))
                .boxed()
                .toList();
    }

    private boolean isTouched(int index, List<String> tags) {
        MemoryRecord head = index < heads.size() ? heads.get(index) : null;
        if (index >= version.size()) {
            return index < entries.size() || (head != null && owns(index, head));
        }
        if (version.isBlank(index)) {
            return !isListed(index) || (head != null && owns(index, head));
        }
        return head == null
                || !stays(index)
                || !isListed(index)
                || !version.keys.hasMarked(head)
                || !head.tags().equals(tags)
                || version.facts.containsKey(version.hashes.get(index));
    }

    Loaded result(String watermark, List<Written> facts, List<RecordId> retired) {
        List<Loaded.Chunk> chunks = new ArrayList<>();
        Set<String> billed = new HashSet<>(version.facts.keySet());
        for (int i = 0; i < version.size(); i++) {
            long tokens = billed.remove(version.hashes.get(i)) ? Tokens.estimate(version.texts.get(i)) : 0;
            chunks.add(new Loaded.Chunk(offset + i + 1, outcome(i), version.isBlank(i) ? null : id(i), tokens));
        }
        long removed = IntStream.range(0, entries.size())
                .filter(i -> isGone(i) && (i >= version.size() || outcome(i) != Loaded.Outcome.CHANGED))
                .count();
        return new Loaded(watermark, chunks, (int) removed, facts, retired);
    }

    private Loaded.Outcome outcome(int index) {
        if (version.isBlank(index)) {
            return Loaded.Outcome.SKIPPED;
        }
        if (isListed(index) && stays(index)) {
            return Loaded.Outcome.UNCHANGED;
        }
        if (origin(index) >= 0) {
            return Loaded.Outcome.MOVED;
        }
        return isGone(index) ? Loaded.Outcome.CHANGED : Loaded.Outcome.NEW;
    }

    private boolean isListed(int index) {
        return index < entries.size() && entries.get(index).hash().equals(version.hashes.get(index));
    }

    private boolean isGone(int index) {
        return index < entries.size()
                && !entries.get(index).hash().isEmpty()
                && !wanted.contains(entries.get(index).hash());
    }
}
