package dev.hotmemory.store.internal.rules;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** What becomes of a fact when episodes that it cites move or go. */
public final class Support {
    /** The name in an episode's payload of the document that it is a chunk of. */
    public static final String DOCUMENT = Tags.RESERVED + "document";

    /** The source of a fact that a document stated first, and a caller then remembered without one. */
    private static final String REMEMBERED = Tags.RESERVED + "remembered";

    /** Ends the key of a chunk. */
    public static final Pattern CHUNK_NUMBER = Pattern.compile("-(\\d{4}|[1-9]\\d{4,5})\\z");

    private Support() {}

    public static boolean isChunk(MemoryRecord record) {
        return record.payload().containsKey(DOCUMENT);
    }

    /** Keeps a fact that rests only on chunks from being retired with them. Its id stays. */
    static void standAlone(Workspace workspace, MemoryRecord fact) {
        long chunks = fact.cited()
                .filter(id -> CHUNK_NUMBER.matcher(id.storedKey()).find())
                .map(id -> workspace.head(RecordKey.of(id)))
                .filter(cited -> cited != null && isChunk(cited))
                .count();
        if (chunks > 0 && chunks == fact.sources().size()) {
            List<String> sources = Stream.concat(fact.sources().stream(), Stream.of(REMEMBERED))
                    .toList();
            revise(
                    workspace,
                    RecordKey.of(fact.id()),
                    revision -> Optional.of(revision.isCurrent() ? sources : revision.sources()),
                    true);
        }
    }

    /**
     * Gives each revision of the key its new sources, in place, so that ids last. The key goes if every revision has lost
     * its support. If only the last ones have, the one before them is what the key says again.
     *
     * @param sourcesOf a revision's new sources, or empty if it has lost its support
     * @param keepsHistory whether a revision that has lost its support keeps its text if it has been corrected since
     * @return the deleted revisions
     */
    public static List<RecordId> revise(
            Workspace workspace,
            RecordKey key,
            Function<MemoryRecord, Optional<List<String>>> sourcesOf,
            boolean keepsHistory) {
        List<MemoryRecord> history = workspace.history(key);
        NavigableMap<Long, MemoryRecord> supported = new TreeMap<>();
        history.forEach(revision -> sourcesOf
                .apply(revision)
                .ifPresent(sources ->
                        supported.put(revision.revision(), copy(revision, revision, sources, revision.createdAt()))));
        if (supported.isEmpty()) {
            return workspace.delete(key);
        }
        boolean changed = false;
        for (MemoryRecord revision : history) {
            MemoryRecord revised = supported.get(revision.revision());
            revised = revised == null ? standIn(revision, supported, keepsHistory) : revised;
            boolean differs = !revised.equals(revision);
            changed |= differs;
            if (revision.isCurrent() && changed) {
                // Other writers tell that a key has changed by its current revision's number and time.
                workspace.put(copy(
                        revised,
                        revised,
                        revised.sources(),
                        revision.createdAt().plus(1, ChronoUnit.MICROS)));
            } else if (differs) {
                workspace.put(revised);
            }
        }
        return List.of();
    }

    /** Revisions are numbered without gaps, so one that has to go is overwritten with its neighbour. */
    private static MemoryRecord standIn(
            MemoryRecord lost, NavigableMap<Long, MemoryRecord> supported, boolean keepsHistory) {
        Map.Entry<Long, MemoryRecord> later = supported.higherEntry(lost.revision());
        if (later != null && Fingerprint.of(later.getValue()).equals(Fingerprint.of(lost))) {
            return copy(lost, lost, later.getValue().sources(), lost.createdAt());
        }
        if (later != null && keepsHistory) {
            return copy(lost, lost, List.of(), lost.createdAt());
        }
        MemoryRecord neighbour =
                requireNonNullElse(supported.lowerEntry(lost.revision()), later).getValue();
        return copy(lost, neighbour, neighbour.sources(), lost.createdAt());
    }

    /** What {@code from} says, at the place that {@code place} has in its key's history. */
    private static MemoryRecord copy(MemoryRecord place, MemoryRecord from, List<String> sources, Instant createdAt) {
        return new MemoryRecord(
                place.id(),
                from.kind(),
                from.subject(),
                from.content(),
                from.cues(),
                from.payload(),
                from.tags(),
                sources,
                from.actor(),
                createdAt,
                from.observedAt(),
                from.validFrom(),
                from.validUntil(),
                from.expiredAt(),
                place.supersededBy(),
                from.forgetAfter(),
                from.forgetReason());
    }
}
