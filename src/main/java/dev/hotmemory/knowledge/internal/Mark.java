package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.MemoryRecord;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Notes that a fact has been consolidated, in a state entry of its scope. It stops counting when the fact changes or
 * one of its observations goes, so deleting an observation is all it takes to queue its sources again.
 *
 * @param digest of what the fact said
 * @param observations how many rested on it
 */
record Mark(String digest, int observations) {
    static final String PREFIX = "consolidated/";

    private static final int HASH_LENGTH = 32;

    static StateKey key(RecordKey fact) {
        return StateKey.of(fact.scope(), PREFIX + hash(fact.storedKey()));
    }

    /** Covers all that an observation takes from the fact, so a new source or tag of the fact leaves it standing. */
    static String digest(MemoryRecord fact) {
        return hash(String.join(
                "\0",
                fact.subject(),
                fact.content(),
                String.valueOf(fact.validUntil()),
                String.valueOf(fact.forgetAfter())));
    }

    static Optional<Mark> parse(@Nullable String stored) {
        return Optional.ofNullable(stored)
                .map(text ->
                        new Mark(text.substring(0, HASH_LENGTH), Integer.parseInt(text.substring(HASH_LENGTH + 1))));
    }

    static String hash(String text) {
        return Text.sha256(text).substring(0, HASH_LENGTH);
    }

    String format() {
        return digest + " " + observations;
    }
}
