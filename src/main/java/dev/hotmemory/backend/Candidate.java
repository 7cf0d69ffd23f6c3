package dev.hotmemory.backend;

import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row that a search may return, with every signal that the search asked for, whichever list brought it in.
 *
 * @param at its {@code validFrom}, else its {@code observedAt}
 * @param length its content's length in code points
 * @param conversation of a turn, else null
 * @param place of a turn, else 0
 * @param distance the cosine distance of its content, or NaN without vectors; it may be off by 0.01, but for {@code
 *     VECTOR} and {@code FUSED} it is exact wherever that could change the first {@code limit} results
 * @param cueDistance likewise of its cues
 * @param textScore its {@link Bm25} score, 0 if it has none of the terms
 * @param words its {@link Terms#words()}
 * @param termFrequencies how often it has each term of the search; only {@code HYBRID} and {@code TEXT} read them
 * @param record the whole record, where sending it now saves a round trip; otherwise the store reads the survivors
 */
@SuppressWarnings("ArrayRecordComponent") // Candidates are never compared.
public record Candidate(
        RecordId id,
        Kind kind,
        Instant createdAt,
        @Nullable Instant at,
        String actor,
        int length,
        @Nullable String conversation,
        long place,
        double distance,
        double cueDistance,
        double textScore,
        int words,
        int[] termFrequencies,
        @Nullable MemoryRecord record) {

    public static final Comparator<Candidate> NEWEST_FIRST =
            Comparator.comparing(Candidate::createdAt).reversed().thenComparing(Candidate::id);

    /** A candidate that carries its record. */
    public static Candidate of(
            MemoryRecord record,
            double distance,
            double cueDistance,
            double textScore,
            int words,
            int[] termFrequencies) {
        return of(record, record.place(), distance, cueDistance, textScore, words, termFrequencies);
    }

    /** The same, for a backend that has the record's {@link MemoryRecord#place()} at hand. */
    public static Candidate of(
            MemoryRecord record,
            Optional<Place> place,
            double distance,
            double cueDistance,
            double textScore,
            int words,
            int[] termFrequencies) {
        return new Candidate(
                record.id(),
                record.kind(),
                record.createdAt(),
                record.validFrom() != null ? record.validFrom() : record.observedAt(),
                record.actor(),
                Text.length(record.content()),
                place.map(Place::conversation).orElse(null),
                place.map(Place::number).orElse(0L),
                distance,
                cueDistance,
                textScore,
                words,
                termFrequencies,
                record);
    }

    @Override
    public String toString() {
        return "Candidate[distance " + distance + ", text " + textScore + "]";
    }
}
