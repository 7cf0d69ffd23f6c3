package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.internal.text.Text;
import java.util.ArrayList;
import java.util.List;

/**
 * One line of a document.
 *
 * @param fenced whether it is part of a code fence, its two ends included
 */
record Line(String text, boolean fenced) {
    private static final int MAX_INDENT = 3;
    private static final int MAX_LEVEL = 6;
    private static final int SHORTEST_MARKER = 3;

    /** Only CR and LF end a line. */
    static List<Line> split(String document) {
        List<Line> lines = new ArrayList<>();
        String fence = "";
        for (String text : document.replace("\r\n", "\n").replace('\r', '\n').split("\n", -1)) {
            String marker = marker(text);
            lines.add(new Line(text, !fence.isEmpty() || !marker.isEmpty()));
            if (fence.isEmpty()) {
                fence = marker;
            } else if (marker.startsWith(fence) && text.chars().allMatch(c -> c == ' ' || c == '`' || c == '~')) {
                fence = "";
            }
        }
        return lines;
    }

    static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && Text.isWhitespace(text.charAt(start))) {
            start++;
        }
        while (start < end && Text.isWhitespace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    boolean isBlank() {
        return Text.isBlank(text);
    }

    /** From 1 to 6 for a heading, and otherwise 0. */
    int level() {
        int start = run(text, 0, ' ');
        int level = fenced || start > MAX_INDENT ? 0 : run(text, start, '#');
        int end = start + level;
        return level <= MAX_LEVEL && (end == text.length() || text.charAt(end) == ' ' || text.charAt(end) == '\t')
                ? level
                : 0;
    }

    /** The run of backticks or tildes that could open or close a fence, or the empty text. */
    private static String marker(String text) {
        int start = run(text, 0, ' ');
        int length = start > MAX_INDENT ? 0 : Math.max(run(text, start, '`'), run(text, start, '~'));
        return length < SHORTEST_MARKER ? "" : text.substring(start, start + length);
    }

    private static int run(String text, int start, char c) {
        int end = start;
        while (end < text.length() && text.charAt(end) == c) {
            end++;
        }
        return end - start;
    }
}
