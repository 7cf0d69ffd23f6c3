package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.text.Normalizer;
import java.util.List;
import java.util.Locale;

/** The tags that the library sets itself. Writing equal content again with other tags keeps them. */
public final class Tags {
    /** What they all start with. */
    public static final String RESERVED = "hotmemory.";

    /** An observation has this tag, and a key that starts with it and a colon. */
    public static final String OBSERVATION = RESERVED + "observation";

    /** A page has this tag, and a key made of it, a colon and the page's name. */
    public static final String PAGE = RESERVED + "page";

    private static final String ENTITY = RESERVED + "entity:";

    private Tags() {}

    /** The tag of the facts about an entity, whatever the name's case and spacing. Refuses a blank or overlong name. */
    public static String entity(String name) {
        Limits.requireBytes(name, Limits.KEY_BYTES, "entity");
        // Upper case first, so that letters with two lower-case forms match, as in "Straße" and "STRASSE".
        String folded = Text.normalize(
                Normalizer.normalize(Text.storable(name), Normalizer.Form.NFKC).toUpperCase(Locale.ROOT));
        RefusedException.require(!folded.isEmpty(), "An entity cannot have a blank name");
        return ENTITY + folded;
    }

    public static boolean isEntity(String tag) {
        return tag.startsWith(ENTITY);
    }

    static List<String> entitiesIn(List<String> tags) {
        return tags.stream()
                .filter(Tags::isEntity)
                .map(tag -> tag.substring(ENTITY.length()))
                .toList();
    }
}
