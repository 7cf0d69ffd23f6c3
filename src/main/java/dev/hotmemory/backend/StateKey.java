package dev.hotmemory.backend;

import dev.hotmemory.value.Scope;

/**
 * Names a state entry.
 *
 * @param path the {@link Scope#path()} of the scope that it is erased with, or empty for an entry of the store itself
 * @param name any text of up to 1,024 bytes
 */
public record StateKey(String path, String name) implements Slot {
    public static StateKey of(Scope scope, String name) {
        return new StateKey(scope.path(), name);
    }

    public static StateKey ofStore(String name) {
        return new StateKey("", name);
    }

    @Override
    public String toString() {
        return "StateKey";
    }
}
