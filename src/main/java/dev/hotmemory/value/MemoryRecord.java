package dev.hotmemory.value;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One immutable revision of a key. Empty texts and lists stand for "none".
 *
 * @param subject who or what it concerns
 * @param cues questions that it answers
 * @param payload the caller's own JSON object
 * @param sources where it came from: free text, or ids of episodes
 * @param actor who wrote this revision; for a turn, the speaker
 * @param createdAt when it was written
 * @param observedAt the date of its source material
 * @param validFrom when it became true; null means always, or unknown
 * @param validUntil when it stopped being true
 * @param expiredAt when the store learned that it had stopped
 * @param supersededBy the next revision; null on the current one
 * @param forgetAfter from this time on it is lapsed: hidden from lists and searches, and deleted by the next sweep
 */
public record MemoryRecord(
        RecordId id,
        Kind kind,
        String subject,
        String content,
        List<String> cues,
        Map<String, Object> payload,
        List<String> tags,
        List<String> sources,
        String actor,
        Instant createdAt,
        @Nullable Instant observedAt,
        @Nullable Instant validFrom,
        @Nullable Instant validUntil,
        @Nullable Instant expiredAt,
        @Nullable RecordId supersededBy,
        @Nullable Instant forgetAfter,
        String forgetReason) {

    /** The order of lists, and of ties in a ranking. */
    public static final Comparator<MemoryRecord> NEWEST_FIRST =
            Comparator.comparing(MemoryRecord::createdAt).reversed().thenComparing(MemoryRecord::id);

    public MemoryRecord {
        cues = List.copyOf(cues);
        tags = List.copyOf(tags);
        sources = List.copyOf(sources);
    }

    public Scope scope() {
        return id.scope();
    }

    public String key() {
        return id.key();
    }

    public long revision() {
        return id.revision();
    }

    /** Present if this is a captured turn. */
    public Optional<Place> place() {
        return isEpisode() ? Place.in(payload) : Optional.empty();
    }

    public boolean isEpisode() {
        return kind == Kind.EPISODE;
    }

    /** Whether it is a summary of the facts that it cites. */
    public boolean isObservation() {
        return id.storedKey().startsWith(Tags.OBSERVATION + ":") && tags.contains(Tags.OBSERVATION);
    }

    /** Whether it is knowledge that a caller or the extractor stated: no episode, observation or page. */
    public boolean isStated() {
        return !isEpisode() && !isObservation() && !id.isPage();
    }

    /** The entities that it is about, in lower case. */
    public List<String> entities() {
        return Tags.entitiesIn(tags);
    }

    /** Those of its sources that are ids of its own scope. */
    public Stream<RecordId> cited() {
        return sources.stream()
                .flatMap(source -> RecordId.parse(source).stream())
                .filter(source -> source.scope().equals(scope()));
    }

    /** From when a recall of the past sees it. Empty means always, as for an undated first revision. */
    public Optional<Instant> beginning() {
        return Optional.ofNullable(validFrom != null || revision() == 1 ? validFrom : createdAt);
    }

    public boolean isCurrent() {
        return supersededBy == null;
    }

    public boolean isLapsed(Instant now) {
        return forgetAfter != null && !forgetAfter.isAfter(now);
    }

    /** Whether lists and searches see it: it is current and not lapsed. */
    public boolean isListed(Instant now) {
        return isCurrent() && !isLapsed(now);
    }

    public boolean isValidAt(Instant time) {
        return (validFrom == null || !validFrom.isAfter(time)) && (validUntil == null || validUntil.isAfter(time));
    }

    @Override
    public String toString() {
        return "MemoryRecord[" + kind.label() + ", revision " + revision() + "]";
    }
}
