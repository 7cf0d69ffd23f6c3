package dev.hotmemory.internal.text;

import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.Locale;

/** Whitespace, case and order as the Python library sees them. The JDK's own differ in a few code points each. */
public final class Text {
    /** {@link String#compareTo} compares UTF-16 units, which puts emoji before U+E000 to U+FFFF. */
    public static final Comparator<String> CODE_POINT_ORDER = Text::compareCodePoints;

    private static final char REPLACEMENT = 0xFFFD;
    private static final int CAPITAL_SIGMA = 0x3A3;
    private static final int DOTTED_CAPITAL_I = 0x130;
    private static final String WORD_INTERNAL_MARKS =
            "'.:\u00b7\u0387\u055f\u05f4\u2018\u2019\u2024\u2027\ufe13\ufe52\ufe55\uff07\uff0e\uff1a";

    private Text() {}

    public static boolean isWhitespace(int c) {
        if (c < 0x85) {
            return (c >= 0x09 && c <= 0x0D) || (c >= 0x1C && c <= 0x20);
        }
        return c == 0x85
                || c == 0xA0
                || c == 0x1680
                || (c >= 0x2000 && c <= 0x200A)
                || c == 0x2028
                || c == 0x2029
                || c == 0x202F
                || c == 0x205F
                || c == 0x3000;
    }

    public static boolean isBlank(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (!isWhitespace(text.charAt(i))) {
                return false;
            }
        }
        return true;
    }

    /** The form in which two contents are compared and hashed: lower case, on one line. */
    public static String normalize(String text) {
        return oneLine(lowerCase(text));
    }

    /** Trims the text and turns each run of whitespace into one space. */
    public static String oneLine(String text) {
        char[] chars = text.toCharArray();
        int length = 0;
        boolean gap = false;
        for (char c : chars) {
            if (isWhitespace(c)) {
                gap = length > 0;
                continue;
            }
            if (gap) {
                chars[length++] = ' ';
                gap = false;
            }
            chars[length++] = c;
        }
        return new String(chars, 0, length);
    }

    /** Replaces NUL and lone surrogates, which not every backend can hold, with U+FFFD. */
    public static String storable(String text) {
        char[] repaired = null;
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c != 0 && !Character.isSurrogate(c)) {
                continue;
            }
            if (i + 1 < text.length() && Character.isSurrogatePair(c, text.charAt(i + 1))) {
                i++;
            } else {
                repaired = repaired == null ? text.toCharArray() : repaired;
                repaired[i] = REPLACEMENT;
            }
        }
        return repaired == null ? text : new String(repaired);
    }

    /** The number of code points, in which all budgets count. */
    public static int length(String text) {
        return text.codePointCount(0, text.length());
    }

    /** At most the first {@code codePoints} of the text. */
    public static String head(String text, int codePoints) {
        boolean fits = text.length() <= codePoints || length(text) <= codePoints;
        return fits ? text : text.substring(0, text.offsetByCodePoints(0, codePoints));
    }

    public static long utf8Length(String text) {
        long bytes = text.length();
        for (int i = 0; i < text.length(); i++) {
            char c = text.charAt(i);
            if (c >= 0x80) {
                bytes += c < 0x800 || Character.isSurrogate(c) ? 1 : 2;
            }
        }
        return bytes;
    }

    /** The SHA-256 of the text's UTF-8, in lower-case hex. */
    public static String sha256(String text) {
        try {
            return HexFormat.of()
                    .formatHex(MessageDigest.getInstance("SHA-256").digest(text.getBytes(StandardCharsets.UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }

    private static int compareCodePoints(String a, String b) {
        int shared = Math.min(a.length(), b.length());
        for (int i = 0; i < shared; i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return Integer.compare(a.codePointAt(i), b.codePointAt(i));
            }
        }
        return Integer.compare(a.length(), b.length());
    }

    private static String lowerCase(String text) {
        if (text.indexOf(CAPITAL_SIGMA) < 0 && text.indexOf(DOTTED_CAPITAL_I) < 0) {
            return text.toLowerCase(Locale.ROOT);
        }
        // The JDK finds a final sigma by word breaks, not by Unicode's rule, and is quadratic on both letters.
        int[] points = text.codePoints().toArray();
        var lower = new StringBuilder(text.length());
        for (int i = 0; i < points.length; i++) {
            switch (points[i]) {
                case CAPITAL_SIGMA ->
                    lower.append(casedNeighbour(points, i, -1) && !casedNeighbour(points, i, 1) ? 'ς' : 'σ');
                case DOTTED_CAPITAL_I -> lower.append("i\u0307");
                default -> lower.appendCodePoint(Character.toLowerCase(points[i]));
            }
        }
        return lower.toString();
    }

    private static boolean casedNeighbour(int[] points, int from, int step) {
        for (int i = from + step; i >= 0 && i < points.length; i += step) {
            int c = points[i];
            if (!isCaseIgnorable(c)) {
                return Character.isLowerCase(c) || Character.isUpperCase(c) || Character.isTitleCase(c);
            }
        }
        return false;
    }

    private static boolean isCaseIgnorable(int c) {
        return switch (Character.getType(c)) {
            case Character.NON_SPACING_MARK,
                    Character.ENCLOSING_MARK,
                    Character.FORMAT,
                    Character.MODIFIER_LETTER,
                    Character.MODIFIER_SYMBOL -> true;
            default -> WORD_INTERNAL_MARKS.indexOf(c) >= 0;
        };
    }
}
