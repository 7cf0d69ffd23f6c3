package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Locale;

/** The sizes and times past which input is refused. Sizes are UTF-8 bytes. */
public final class Limits {
    /** A record's content, its other fields together, or a query. */
    public static final int TEXT_BYTES = 1 << 20;

    public static final int DOCUMENT_BYTES = 64 << 20;
    public static final int SCOPE_BYTES = 1024;
    public static final int KEY_BYTES = 512;

    private static final Instant FIRST = Instant.parse("0001-01-01T00:00:00Z");
    private static final Instant END = Instant.parse("+10000-01-01T00:00:00Z");

    private Limits() {}

    /** Returns the text, or refuses it, naming {@code what} it is and the limit. */
    public static String requireBytes(String text, int maxBytes, String what) {
        if (text.length() > maxBytes || (text.length() > maxBytes / 3 && Text.utf8Length(text) > maxBytes)) {
            String limit = maxBytes >= TEXT_BYTES
                    ? (maxBytes >> 20) + " MiB"
                    : String.format(Locale.ROOT, "%,d bytes", maxBytes);
            throw new RefusedException("The " + what + " is over the limit of " + limit);
        }
        return text;
    }

    /** Returns the time cut to microseconds, as it is stored, or refuses it if its year is outside 1 to 9999. */
    public static Instant requireTime(Instant time) {
        RefusedException.require(!time.isBefore(FIRST) && time.isBefore(END), "A time must lie in the years 1 to 9999");
        return time.truncatedTo(ChronoUnit.MICROS);
    }
}
