package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Scope;

/** One conversation in one scope. */
record Conversation(Scope scope, String name) {
    static final String STATE_PREFIX = "turns/";

    static Conversation of(StateKey state) {
        return new Conversation(Scope.ofPath(state.path()), state.name().substring(STATE_PREFIX.length()));
    }

    /** Holds its {@link Progress}. */
    StateKey state() {
        return StateKey.of(scope, STATE_PREFIX + name);
    }

    /** The first colon without a backslash ends the name, so no two pairs of name and id share a key. */
    RecordKey keyOf(String turn) {
        RefusedException.require(!Text.isBlank(name) && !Text.isBlank(turn), "A turn needs a conversation and an id");
        return RecordKey.of(scope, name.replace("\\", "\\\\").replace(":", "\\:") + ":" + turn);
    }
}
