package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.util.Optional;

/**
 * Names one revision, as in {@code team/ops/disk@2}. Ids sort as that text does, by code point.
 *
 * @param storedKey the key with {@code /} and {@code @} escaped; {@link #key()} gives the caller's text
 */
public record RecordId(Scope scope, String storedKey, long revision) implements Comparable<RecordId> {
    public RecordId {
        requireNonNull(scope);
        RefusedException.require(isStoredKey(storedKey), "A stored key is not empty and has no / or @");
        RefusedException.require(revision >= 0, "A revision cannot be negative");
    }

    /** Takes any non-blank key of at most 512 bytes. */
    public static RecordId of(Scope scope, String key, long revision) {
        return new RecordId(scope, Names.storedKey(key), revision);
    }

    /** Reads what {@link #toString()} wrote. Empty for any other text, such as a source that is a URL. */
    public static Optional<RecordId> parse(String text) {
        int at = text.lastIndexOf('@');
        int slash = text.lastIndexOf('/', at);
        if (slash < 0 || !text.substring(at + 1).chars().allMatch(c -> c >= '0' && c <= '9')) {
            return Optional.empty();
        }
        String path = text.substring(0, slash);
        String key = text.substring(slash + 1, at);
        if (!Scope.isPath(path) || !isStoredKey(key)) {
            return Optional.empty();
        }
        try {
            return Optional.of(new RecordId(Scope.ofPath(path), key, Long.parseLong(text, at + 1, text.length(), 10)));
        } catch (NumberFormatException noDigitsOrTooMany) {
            return Optional.empty();
        }
    }

    private static boolean isStoredKey(String key) {
        return !key.isEmpty() && key.indexOf('/') < 0 && key.indexOf('@') < 0;
    }

    /** The key as the caller gave it. */
    public String key() {
        return Names.key(storedKey);
    }

    /** Whether this is the key of a page. */
    public boolean isPage() {
        return storedKey.startsWith(Tags.PAGE + ":");
    }

    public RecordId withRevision(long other) {
        return new RecordId(scope, storedKey, other);
    }

    @Override
    public int compareTo(RecordId other) {
        boolean keysDecide = scope.equals(other.scope)
                && !storedKey.startsWith(other.storedKey)
                && !other.storedKey.startsWith(storedKey);
        return keysDecide
                ? Text.CODE_POINT_ORDER.compare(storedKey, other.storedKey)
                : Text.CODE_POINT_ORDER.compare(toString(), other.toString());
    }

    @Override
    public String toString() {
        return scope.path() + "/" + storedKey + "@" + revision;
    }
}
