package dev.hotmemory.value;

import java.util.Map;
import java.util.Optional;

/**
 * Where a captured turn stands. It is kept in the episode's payload, as the Python library's tables have no column for it.
 *
 * @param turn the caller's id of the turn
 * @param number counts the conversation's turns from 1, in the order in which they were first captured
 */
public record Place(String conversation, String turn, long number) {
    private static final String KEY = "hotmemory.turn";

    /** The payload that holds this place. */
    public Map<String, Object> toPayload() {
        return Map.of(KEY, Map.of("conversation", conversation, "id", turn, "place", number));
    }

    static Optional<Place> in(Map<String, Object> payload) {
        return payload.get(KEY) instanceof Map<?, ?> fields
                        && fields.get("conversation") instanceof String conversation
                        && fields.get("id") instanceof String turn
                        && fields.get("place") instanceof Number number
                ? Optional.of(new Place(conversation, turn, number.longValue()))
                : Optional.empty();
    }
}
