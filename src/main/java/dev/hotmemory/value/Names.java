package dev.hotmemory.value;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.util.regex.Pattern;

/** The stored form of labels and keys, in which the characters that delimit an id are escaped. */
final class Names {
    private static final Pattern LOOKS_ESCAPED = Pattern.compile("%(?=25|2E|2F|40)");
    private static final Pattern LABEL_ESCAPE = Pattern.compile("%(25|2E|2F)");
    private static final Pattern KEY_ESCAPE = Pattern.compile("%(25|2F|40)");

    private Names() {}

    static String storedLabel(String label) {
        return stored(label, "scope", Limits.SCOPE_BYTES, ".", "%2E");
    }

    static String storedKey(String key) {
        return stored(key, "key", Limits.KEY_BYTES, "@", "%40");
    }

    static String label(String stored) {
        return unescape(stored, LABEL_ESCAPE);
    }

    static String key(String stored) {
        return unescape(stored, KEY_ESCAPE);
    }

    private static String stored(String name, String what, int maxBytes, String delimiter, String escape) {
        Limits.requireBytes(name, maxBytes, what);
        if (Text.isBlank(name)) {
            throw new RefusedException("A " + what + " cannot have a blank name");
        }
        if (!Text.storable(name).equals(name)) {
            throw new RefusedException("A " + what + " cannot hold NUL or a lone surrogate");
        }
        String plain =
                name.indexOf('%') < 0 ? name : LOOKS_ESCAPED.matcher(name).replaceAll("%25");
        return Limits.requireBytes(plain.replace(delimiter, escape).replace("/", "%2F"), maxBytes, what);
    }

    private static String unescape(String stored, Pattern escape) {
        return stored.indexOf('%') < 0
                ? stored
                : escape.matcher(stored).replaceAll(match -> Character.toString(Integer.parseInt(match.group(1), 16)));
    }
}
