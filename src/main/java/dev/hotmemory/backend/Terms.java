package dev.hotmemory.backend;

import dev.hotmemory.internal.text.Text;
import dev.hotmemory.internal.text.Words;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * What the text arm knows of a record: the words of its content, and as marked terms its date and the other words of
 * its subject and cues. {@code FUSED} asks for no marked term, and so sees the content alone. A term is any text of up
 * to about a thousand characters.
 *
 * @param frequencies how often it has each term
 * @param words its length for BM25
 */
public record Terms(Map<String, Integer> frequencies, int words) {
    private static final String LABEL_MARK = "+";
    private static final int MAX_QUERY_WORDS = 128;
    private static final int MAX_QUERY_DATES = 12;

    /** Bounds the work done on the searching caller's thread. */
    private static final int MAX_QUERY_LENGTH = 16_000;

    /** Depends only on the record's kind, subject, content, cues, actor, {@code observedAt} and {@code validFrom}. */
    public static Terms of(MemoryRecord record) {
        List<String> words = Words.of(record.content());
        Map<String, Integer> frequencies = new HashMap<>(2 * Math.min(words.size(), 512) + 8);
        words.forEach(word -> frequencies.merge(word, 1, Integer::sum));
        if (!record.isEpisode() && !(record.subject().isEmpty() && record.cues().isEmpty())) {
            for (String word : Words.of(record.subject() + "\n" + String.join("\n", record.cues()))) {
                if (!frequencies.containsKey(word)) {
                    frequencies.put(LABEL_MARK + word, 1);
                }
            }
        }
        Instant at = record.validFrom() != null ? record.validFrom() : record.observedAt();
        if (at != null) {
            DateTerms.of(at).forEach(term -> frequencies.put(term, 1));
        }
        return new Terms(frequencies, words.size());
    }

    /** The distinct terms of a query. Of a very long one, only the start counts. */
    public static List<String> ofQuery(String query, Ranking ranking) {
        if (ranking == Ranking.VECTOR) {
            return List.of();
        }
        String start = Text.head(query, MAX_QUERY_LENGTH);
        List<String> words =
                Words.of(start).stream().distinct().limit(MAX_QUERY_WORDS).toList();
        if (ranking == Ranking.FUSED) {
            return words;
        }
        List<String> terms = new ArrayList<>(words);
        words.forEach(word -> terms.add(LABEL_MARK + word));
        DateTerms.in(start).stream().distinct().limit(MAX_QUERY_DATES).forEach(terms::add);
        return List.copyOf(terms);
    }

    /** Whether the term is a word of the content, and not a marked one. */
    public static boolean isWord(String term) {
        return !term.startsWith(LABEL_MARK) && !term.startsWith(DateTerms.MARK);
    }

    /** The word of a term that marks it as one of the subject or cues; any other term as it is. */
    public static String unlabelled(String term) {
        return term.startsWith(LABEL_MARK) ? term.substring(LABEL_MARK.length()) : term;
    }

    /** How often it has each of {@code terms}. */
    public int[] frequenciesOf(List<String> terms) {
        int[] counts = new int[terms.size()];
        for (int i = 0; i < counts.length; i++) {
            counts[i] = frequencies.getOrDefault(terms.get(i), 0);
        }
        return counts;
    }

    @Override
    public String toString() {
        return "Terms[" + words + " words]";
    }
}
