package dev.hotmemory.model;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.internal.Tokens;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The facts of one extraction so far, with the stored records that still stand. Each request is shown some of both,
 * so that a correction wins even when it is in a later request than what it corrects.
 */
final class Findings {
    private static final Pattern NOT_A_WORD = Pattern.compile("[^\\p{L}\\p{N}]+");
    private static final int LATEST_FOUND = 50;

    /** A stored record, or else a fact that an earlier request found. */
    record Known(
            String content,
            @Nullable MemoryRecord stored,
            @Nullable Fact found) {}

    private final List<Known> stored = new ArrayList<>();
    private final List<Known> found = new ArrayList<>();

    Findings(List<MemoryRecord> known) {
        known.stream()
                .filter(record -> !record.isEpisode())
                .forEach(record -> stored.add(new Known(labelled(record.subject(), record.content()), record, null)));
    }

    /** As many as fit in {@code tokens}, those that share the most words with the material first. */
    List<Known> relevantTo(String material, long tokens) {
        Set<String> words = words(material).collect(Collectors.toSet());
        Map<Known, Long> shared = new LinkedHashMap<>();
        Stream.concat(stored.stream(), found.stream().skip(Math.max(0, found.size() - LATEST_FOUND)))
                .forEach(known -> shared.put(
                        known, words(known.content()).filter(words::contains).count()));
        List<Known> ranked = new ArrayList<>(shared.keySet());
        ranked.sort(Comparator.comparing(known -> -shared.getOrDefault(known, 0L)));
        List<Known> shown = new ArrayList<>();
        long left = tokens;
        for (Known known : ranked) {
            long cost = Tokens.estimate(FactPrompt.line(shown.size() + 1, known.content()));
            if (cost <= left) {
                shown.add(known);
                left -= cost;
            }
        }
        return shown;
    }

    void add(FactPrompt.Stated stated, List<Known> shown) {
        Fact fact = stated.fact();
        if (stated.replaces() >= 1 && stated.replaces() <= shown.size()) {
            fact = replacing(fact, shown.get(stated.replaces() - 1));
        }
        found.add(new Known(labelled(fact.subject(), fact.content()), null, fact));
    }

    List<Fact> facts() {
        return found.stream().map(known -> requireNonNull(known.found())).toList();
    }

    /** Only the first fact that names a record replaces it. */
    private Fact replacing(Fact fact, Known old) {
        MemoryRecord record = old.stored();
        if (record != null && stored.remove(old)) {
            Instant since = fact.validFrom();
            Instant before = record.validFrom();
            // A correction that started before what it corrects would count as the older of the two, and lose.
            boolean backdated = since != null && before != null && !since.isAfter(before);
            return (backdated ? fact.without(Fact.Field.VALID_FROM) : fact).withReplaces(record.id());
        }
        Fact earlier = old.found();
        RecordId inherited = earlier != null && found.remove(old) ? earlier.replaces() : null;
        return inherited == null ? fact : fact.without(Fact.Field.VALID_FROM).withReplaces(inherited);
    }

    private static String labelled(String subject, String content) {
        return Text.head(subject.isEmpty() || content.contains(subject) ? content : subject + ": " + content, 400);
    }

    private static Stream<String> words(String text) {
        return NOT_A_WORD
                .splitAsStream(text.toLowerCase(Locale.ROOT))
                .filter(word -> word.length() > 3)
                .distinct();
    }
}
