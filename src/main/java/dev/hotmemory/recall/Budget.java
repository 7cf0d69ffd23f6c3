package dev.hotmemory.recall;

import dev.hotmemory.internal.text.Text;

/** How much text fits, and what it is counted in. */
record Budget(int size, TokenCounter counter) {

    static Budget characters(int size) {
        return new Budget(size, Text::length);
    }

    /** The longest start of the text that counts at most {@code room}. */
    String cut(String text, long room) {
        int fits = 0;
        for (int tooLong = Text.length(text) + 1; tooLong - fits > 1; ) {
            int middle = (fits + tooLong) >>> 1;
            if (counter.count(Text.head(text, middle)) <= room) {
                fits = middle;
            } else {
                tooLong = middle;
            }
        }
        return Text.head(text, fits);
    }
}
