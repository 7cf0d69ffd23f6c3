package dev.hotmemory.backend;

import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import org.jspecify.annotations.Nullable;

/** A key in one exact scope, with all its revisions. */
public record RecordKey(Scope scope, String storedKey) implements Slot {
    /** Takes the caller's text of the key, and refuses a bad one. */
    public static RecordKey of(Scope scope, String key) {
        return of(RecordId.of(scope, key, 0));
    }

    public static RecordKey of(RecordId id) {
        return new RecordKey(id.scope(), id.storedKey());
    }

    public RecordId at(long revision) {
        return new RecordId(scope, storedKey, revision);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordKey key && storedKey.equals(key.storedKey) && scope.equals(key.scope);
    }

    /** Numbered keys in numbered scopes collide all the time under a record's usual multiplier of 31. */
    @Override
    public int hashCode() {
        return scope.hashCode() * 0x9E3779B1 + storedKey.hashCode();
    }

    @Override
    public String toString() {
        return "RecordKey";
    }
}
