package dev.hotmemory.model;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * What an {@link Extractor} is given.
 *
 * @param passages the new material in order: turns, or one chunk or text
 * @param zone the zone in which to read words such as "yesterday"
 * @param known stored records that the material may repeat or correct
 */
public record Extraction(List<Passage> passages, ZoneId zone, List<MemoryRecord> known) {
    /**
     * One piece of the material.
     *
     * @param text for a turn, {@code Speaker: text}
     * @param episode the id by which a fact cites it; null if the text is not stored
     * @param at when it was said or written, if that is known
     */
    public record Passage(
            String text,
            @Nullable RecordId episode,
            @Nullable Instant at) {
        @Override
        public String toString() {
            return "Passage[" + text.length() + " chars]";
        }
    }

    public Extraction {
        passages = List.copyOf(passages);
        known = List.copyOf(known);
    }

    /** The passages, joined with line breaks. */
    public String text() {
        return passages.stream().map(Passage::text).collect(Collectors.joining("\n"));
    }

    /** The time of the last passage that has one, in {@link #zone()}. */
    public Optional<ZonedDateTime> time() {
        return passages.stream()
                .map(Passage::at)
                .filter(Objects::nonNull)
                .reduce((first, last) -> last)
                .map(at -> at.atZone(zone));
    }
}
