package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

import java.time.Instant;

/**
 * One message of a conversation.
 *
 * @param id unique within the conversation; capturing the same turn again writes nothing
 */
public record Turn(String conversation, String id, String speaker, String text, Instant at) {
    public Turn {
        requireNonNull(conversation, "conversation");
        requireNonNull(id, "id");
        requireNonNull(speaker, "speaker");
        requireNonNull(text, "text");
        requireNonNull(at, "at");
    }

    public static Turn of(String conversation, String id, String speaker, String text, Instant at) {
        return new Turn(conversation, id, speaker, text, at);
    }

    @Override
    public String toString() {
        return "Turn[" + at + "]";
    }
}
