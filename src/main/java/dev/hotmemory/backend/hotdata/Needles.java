package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Terms;
import dev.hotmemory.internal.text.Words;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Patterns that find a query's {@link Terms} in unanalysed text, a little too often. The engine's own BM25 does not stem,
 * cannot cut Chinese or Japanese into words, sees no cue or date, and counts the rows of every tenant.
 *
 * @param patterns one for each of the first words and dates; the last one stands for all the rest
 * @param ofTerm for each term, the index of its pattern
 */
record Needles(List<String> patterns, List<Integer> ofTerm) {
    private static final String AT = "coalesce(valid_from, observed_at)";

    /** A row's text and date terms. The empty ends give the first and the last word a boundary. */
    static final String HAYSTACK = "lower(concat_ws(' ', '', content, subject, array_to_string(cues, ' '), to_char("
            + AT + ", '@%Y @m%-m @m%-md%-d'), ''))";

    /** Each pattern is a pass over the selected text. */
    private static final int MOST = 32;

    private static final String BOUNDARY = "[^a-z0-9]";
    private static final String ACCENTED = "\u00df-\u024f\u1e00-\u1eff";
    private static final Pattern STEM = Pattern.compile("[a-z]{3,}");

    static Needles of(List<String> terms) {
        // A word of the content and the same word in a subject or cue share a pattern.
        List<String> plain = terms.stream().map(Terms::unlabelled).toList();
        List<String> distinct = plain.stream().distinct().toList();
        List<String> patterns =
                new ArrayList<>(distinct.stream().map(Needles::pattern).toList());
        if (patterns.size() > MOST) {
            List<String> rest = patterns.subList(MOST - 1, patterns.size());
            String any = String.join("|", rest);
            rest.clear();
            patterns.add(any);
        }
        return new Needles(
                patterns,
                plain.stream()
                        .map(term -> Math.min(distinct.indexOf(term), MOST - 1))
                        .toList());
    }

    private static String pattern(String term) {
        if (term.chars().anyMatch(c -> c >= 128)) {
            return literal(term);
        }
        var forms = new StringJoiner("|", BOUNDARY + "(?:", ")");
        Words.irregularForms(term).forEach(form -> forms.add(form + BOUNDARY));
        // The stemmer may cut a word down to two letters, but few words that start with them are meant.
        forms.add(STEM.matcher(term).matches() ? start(term) : literal(term) + "(?:s|es?|ed|ing)?" + BOUNDARY);
        return forms.toString();
    }

    /** A Porter stem starts its words, but for accents and its end: happi (happy), hope (hoping), possibl (possibility). */
    private static String start(String stem) {
        var pattern = new StringBuilder();
        for (int i = 0; i < stem.length(); i++) {
            char letter = stem.charAt(i);
            boolean last = i == stem.length() - 1;
            String other = !last ? "" : letter == 'i' ? "y" : letter == 'e' || letter == 'l' ? "i" : "";
            pattern.append('[').append(letter).append(other).append(ACCENTED).append(']');
        }
        return pattern.toString();
    }

    private static String literal(String term) {
        return term.codePoints()
                .mapToObj(c -> "\\x{" + Integer.toHexString(c) + "}")
                .collect(Collectors.joining());
    }
}
