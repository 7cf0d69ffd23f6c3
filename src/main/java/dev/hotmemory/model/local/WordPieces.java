package dev.hotmemory.model.local;

import dev.hotmemory.internal.text.Text;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;

/**
 * BERT's uncased WordPiece tokenizer. It is written here because DJL's, the usual one on the JVM, contacts the network
 * unless it is told not to. Text that spells a special token, such as {@code [SEP]}, stays text.
 */
final class WordPieces {
    private static final int UNKNOWN = 100;
    private static final int START = 101;
    private static final int END = 102;
    private static final int LONGEST_WORD = 100;

    private static final Pattern IGNORED =
            Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Co}\\p{Cs}\\p{Mn}\\x{FFFD}&&[^\\t\\n\\r]]");
    private static final String STANDS_ALONE =
            "\\p{P}\\p{Punct}\\x{3400}-\\x{4DBF}\\x{4E00}-\\x{9FFF}\\x{F900}-\\x{FAFF}"
                    + "\\x{20000}-\\x{2A6DF}\\x{2A700}-\\x{2CEAF}\\x{2F800}-\\x{2FA1F}";
    private static final Pattern WORD = Pattern.compile("[" + STANDS_ALONE + "]|[^" + STANDS_ALONE + "\\s\\p{Z}]++");

    private final Map<String, Integer> vocabulary = new HashMap<>();

    /** Reads the vocabulary of a Hugging Face {@code tokenizer.json}. */
    WordPieces(byte[] tokenizerJson) {
        JsonMapper.shared()
                .readTree(tokenizerJson)
                .at("/model/vocab")
                .forEachEntry((piece, id) -> vocabulary.put(piece, id.intValue()));
    }

    /** At most {@code limit} ids, counting the two that mark the start and the end. */
    long[] encode(String text, int limit) {
        List<Integer> ids = new ArrayList<>(List.of(START));
        Matcher words = WORD.matcher(normalize(text));
        while (ids.size() < limit && words.find()) {
            ids.addAll(pieces(words.group()));
        }
        ids.add(Math.min(ids.size(), limit - 1), END);
        return ids.stream().limit(limit).mapToLong(id -> id).toArray();
    }

    private static String normalize(String text) {
        var lower = new StringBuilder(text.length());
        IGNORED.matcher(Normalizer.normalize(text, Normalizer.Form.NFD))
                .replaceAll("")
                .codePoints()
                .map(Character::toLowerCase)
                .forEach(lower::appendCodePoint);
        return lower.toString();
    }

    /** Takes the longest known piece again and again. A word with any unknown part is unknown as a whole. */
    private List<Integer> pieces(String word) {
        if (Text.length(word) > LONGEST_WORD) {
            return List.of(UNKNOWN);
        }
        List<Integer> ids = new ArrayList<>();
        int start = 0;
        int end = word.length();
        while (start < end) {
            Integer id = vocabulary.get((start == 0 ? "" : "##") + word.substring(start, end));
            if (id == null) {
                end--;
            } else {
                ids.add(id);
                start = end;
                end = word.length();
            }
        }
        return start == word.length() ? ids : List.of(UNKNOWN);
    }
}
