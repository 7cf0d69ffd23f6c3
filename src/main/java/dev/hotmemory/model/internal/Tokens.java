package dev.hotmemory.model.internal;

import dev.hotmemory.internal.text.Text;

/** Sizes a prompt without knowing the model's tokenizer. */
public final class Tokens {
    private Tokens() {}

    /**
     * A high estimate: about twice the count for English, and close to it for random letters. Every UTF-8 byte counts
     * as a token, which no byte-level tokenizer exceeds, except that lower-case ASCII inside a word counts as half and
     * a space before a word as nothing.
     */
    public static long estimate(String text) {
        long savedHalves = 0;
        for (int i = 1; i < text.length(); i++) {
            char previous = text.charAt(i - 1);
            char c = text.charAt(i);
            if (previous == ' ' && isLetter(c)) {
                savedHalves += 2;
            } else if (isLetter(previous) && c >= 'a' && c <= 'z') {
                savedHalves++;
            }
        }
        return Text.utf8Length(text) - savedHalves / 2;
    }

    private static boolean isLetter(char c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
    }
}
