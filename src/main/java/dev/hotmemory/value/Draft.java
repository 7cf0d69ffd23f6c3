package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

/**
 * A fact to put under a key of the caller's choosing.
 *
 * @param closesPrevious whether the key's current revision stops being valid when this one starts
 */
public record Draft(Scope scope, String key, Fact fact, boolean closesPrevious) {
    public Draft {
        requireNonNull(scope, "scope");
        requireNonNull(key, "key");
        requireNonNull(fact, "fact");
    }

    public static Draft of(Scope scope, String key, Fact fact) {
        return new Draft(scope, key, fact, false);
    }

    /** Ends the current revision at this fact's {@code validFrom}, which must then be set and not earlier than its own. */
    public Draft closingPrevious() {
        return new Draft(scope, key, fact, true);
    }

    @Override
    public String toString() {
        return "Draft[" + fact + "]";
    }
}
