package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Search;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.internal.text.Words;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Which speakers a query names. */
final class Speakers {
    private static final Set<String> MACHINES = Set.of("assistant", "ai", "agent", "bot", "model");
    private static final Set<String> OFFSTAGE = Set.of("system", "tool");
    private static final Pattern FIRST_PERSON = Pattern.compile("\\b(?:i|me|my)\\b");

    /** "What did you suggest" asks for the assistant's words, and "can you suggest" does not. */
    private static final Pattern SECOND_PERSON_PAST = Pattern.compile(
            "\\b(?:(?:did|have) you|you (?:said|told|gave|wrote|made|sent|[a-z]{3,20}ed)|your (?:last|earlier|previous))\\b");

    private static final int LONGEST_TEXT = 2000;

    private final List<String> terms;
    private final String query;
    private final Map<String, Double> known = new HashMap<>();

    Speakers(Search search) {
        terms = search.terms();
        query = Text.head(search.text(), LONGEST_TEXT).toLowerCase(Locale.ROOT);
    }

    /** From 0 to 1: "Ana" names half of "Ana Lopez". */
    double named(String speaker) {
        return known.computeIfAbsent(speaker, name -> isMeantByPronoun(name) ? 1 : shareInQuery(name));
    }

    private boolean isMeantByPronoun(String speaker) {
        String role = speaker.toLowerCase(Locale.ROOT);
        Pattern pronoun = MACHINES.contains(role) ? SECOND_PERSON_PAST : FIRST_PERSON;
        return !OFFSTAGE.contains(role) && pronoun.matcher(query).find();
    }

    private double shareInQuery(String speaker) {
        List<String> name = Words.of(Text.head(speaker, LONGEST_TEXT));
        return name.stream().filter(terms::contains).count() / (double) Math.max(1, name.size());
    }
}
