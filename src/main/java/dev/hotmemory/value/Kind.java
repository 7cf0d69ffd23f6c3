package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import java.util.Locale;

/** What a record is. An episode is source material, such as a turn or a chunk; the others are knowledge drawn from it. */
public enum Kind {
    FACT,
    PROFILE,
    PROCEDURE,
    EPISODE;

    private final String label = name().toLowerCase(Locale.ROOT);

    /** The kind with this {@link #label()}. */
    public static Kind ofLabel(String label) {
        for (Kind kind : values()) {
            if (kind.label.equals(label)) {
                return kind;
            }
        }
        throw new RefusedException("A kind is fact, profile, procedure or episode");
    }

    /** The stored name, in lower case. */
    public String label() {
        return label;
    }
}
