package dev.hotmemory.ingest.internal;

import dev.hotmemory.ingest.ExtractionSettings;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.value.MemoryRecord;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * The next turns of a conversation to extract.
 *
 * @param after the place before the first
 * @param through the last place that it covers; turns that were forgotten leave gaps
 * @param full whether it could take no more turns
 */
record Window(Conversation conversation, long after, long through, List<MemoryRecord> turns, boolean full) {
    /** Turns further apart go to the extractor separately, so that the later can correct the facts of the earlier. */
    private static final Duration SITTING_GAP = Duration.ofHours(12);

    /** Cuts the window from the stored turns in the places after {@code after}, up to {@code last}. */
    static Window cut(
            Conversation conversation,
            long after,
            long last,
            Stream<MemoryRecord> stored,
            ExtractionSettings settings) {
        List<MemoryRecord> candidates = stored.filter(turn -> turn.scope().equals(conversation.scope())
                        && turn.place()
                                .filter(place -> place.conversation().equals(conversation.name())
                                        && place.number() > after
                                        && place.number() <= last)
                                .isPresent())
                .distinct()
                .sorted(Comparator.comparingLong(Window::place))
                .toList();
        long length = 0;
        for (int i = 0; i < candidates.size(); i++) {
            length += candidates.get(i).content().length();
            if (i > 0 && (length > settings.maxLength() || areApart(candidates.get(i - 1), candidates.get(i)))) {
                return new Window(conversation, after, place(candidates.get(i)) - 1, candidates.subList(0, i), true);
            }
        }
        return new Window(
                conversation,
                after,
                last,
                candidates,
                last - after >= settings.maxTurns() || length >= settings.maxLength());
    }

    List<Extraction.Passage> passages() {
        return turns.stream()
                .map(turn -> new Extraction.Passage(turn.content(), turn.id(), turn.observedAt()))
                .toList();
    }

    private static long place(MemoryRecord turn) {
        return turn.place().orElseThrow().number();
    }

    private static boolean areApart(MemoryRecord earlier, MemoryRecord later) {
        return earlier.observedAt() != null
                && later.observedAt() != null
                && Duration.between(earlier.observedAt(), later.observedAt()).compareTo(SITTING_GAP) > 0;
    }
}
