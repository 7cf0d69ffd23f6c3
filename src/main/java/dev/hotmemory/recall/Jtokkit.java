package dev.hotmemory.recall;

import com.knuddels.jtokkit.Encodings;
import com.knuddels.jtokkit.api.EncodingType;
import dev.hotmemory.error.RefusedException;

/** Counts tokens as OpenAI's models do. Needs the optional {@code com.knuddels:jtokkit}. */
public final class Jtokkit {
    private Jtokkit() {}

    /**
     * Reads the vocabulary from the jar, so call it at start-up and keep the counter.
     *
     * @param encoding such as {@code o200k_base} or {@code cl100k_base}
     */
    public static TokenCounter counter(String encoding) {
        try {
            EncodingType type = EncodingType.fromName(encoding)
                    .orElseThrow(() -> new RefusedException("jtokkit has no encoding named " + encoding));
            return Encodings.newLazyEncodingRegistry().getEncoding(type)::countTokensOrdinary;
        } catch (NoClassDefFoundError e) {
            throw new RefusedException("Add com.knuddels:jtokkit to the class path to count tokens with it", e);
        }
    }
}
