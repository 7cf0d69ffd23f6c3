package dev.hotmemory.model;

import dev.hotmemory.model.Extraction.Passage;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Cuts material that is too much for one request in two, where it hurts least. */
final class Halves {
    private static final int SHORTEST_TO_CUT = 200;
    private static final List<String> BREAKS = List.of("\n\n", "\n", ". ", "。", "? ", "! ", " ");
    private static final Pattern SPEAKER = Pattern.compile("[^:\\n]{1,40}: ");

    private Halves() {}

    static boolean canCut(List<Passage> passages) {
        return passages.size() > 1 || passages.get(0).text().length() >= SHORTEST_TO_CUT;
    }

    static List<List<Passage>> of(List<Passage> passages) {
        if (passages.size() == 1) {
            return of(passages.get(0));
        }
        long left = passages.stream().mapToLong(p -> p.text().length()).sum() / 2;
        int cut = 0;
        do {
            left -= passages.get(cut++).text().length();
        } while (cut < passages.size() - 1 && left > passages.get(cut).text().length() / 2);
        return List.of(passages.subList(0, cut), passages.subList(cut, passages.size()));
    }

    private static List<List<Passage>> of(Passage passage) {
        String text = passage.text();
        int cut = middle(text);
        // The second half of a turn must still say who speaks.
        Matcher speaker = SPEAKER.matcher(text);
        String rest = (speaker.lookingAt() ? speaker.group() : "") + text.substring(cut);
        return Stream.of(text.substring(0, cut), rest)
                .map(half -> List.of(new Passage(half, passage.episode(), passage.at())))
                .toList();
    }

    private static int middle(String text) {
        int from = text.length() * 2 / 5;
        String middleFifth = text.substring(from, text.length() - from);
        for (String mark : BREAKS) {
            int at = middleFifth.indexOf(mark);
            if (at >= 0) {
                return from + at + mark.length();
            }
        }
        int half = text.length() / 2;
        return Character.isLowSurrogate(text.charAt(half)) ? half + 1 : half;
    }
}
