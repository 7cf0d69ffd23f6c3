package dev.hotmemory.store.internal;

import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Arms;
import dev.hotmemory.value.Scope;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The arms of scopes, which are state entries. A search is sent with the settings last seen and brings back the current
 * ones, so it takes a second round trip only when they have changed.
 */
public final class ArmSettings {
    public static final String STATE_NAME = "settings/arms";

    private static final int REMEMBERED = 100_000;
    private static final Pattern STORED = Pattern.compile("text=(true|false) graph=(true|false)");

    private final Map<StateKey, Arms> lastSeen = new ConcurrentHashMap<>();

    public static StateKey key(Scope scope) {
        return StateKey.of(scope, STATE_NAME);
    }

    public static String format(Arms arms) {
        return "text=" + arms.text() + " graph=" + arms.graph();
    }

    public static Arms parse(String stored) {
        Matcher fields = STORED.matcher(stored);
        RefusedException.require(fields.matches(), "A scope's settings are malformed");
        return new Arms(Boolean.parseBoolean(fields.group(1)), Boolean.parseBoolean(fields.group(2)));
    }

    /** The entries that decide for the scopes: theirs and those of the scopes above. */
    public static List<StateKey> keys(List<Scope> scopes) {
        return scopes.stream().flatMap(ArmSettings::upwards).distinct().toList();
    }

    /** What was last seen for the scopes. */
    public Arms assumed(List<Scope> scopes) {
        return lastSeen.isEmpty() ? Arms.ALL : resolve(scopes, lastSeen);
    }

    /** Takes what a read of {@link #keys} found, and returns the arms of the scopes. */
    public Arms learn(List<Scope> scopes, List<State> found) {
        if (found.isEmpty() && lastSeen.isEmpty()) {
            return Arms.ALL;
        }
        Map<StateKey, Arms> current = new HashMap<>();
        found.stream()
                .filter(state -> state.key().name().equals(STATE_NAME))
                .forEach(state -> current.put(state.key(), parse(state.value())));
        keys(scopes).forEach(key -> note(key, current.get(key)));
        return resolve(scopes, current);
    }

    public void note(StateKey key, @Nullable Arms arms) {
        if (lastSeen.size() > REMEMBERED) {
            lastSeen.clear();
        }
        lastSeen.compute(key, (same, before) -> arms);
    }

    /** The nearest setting decides for a scope, and an arm is on if it is on for any of them. */
    private static Arms resolve(List<Scope> scopes, Map<StateKey, Arms> settings) {
        return scopes.stream()
                .map(scope -> upwards(scope)
                        .map(settings::get)
                        .filter(Objects::nonNull)
                        .findFirst()
                        .orElse(Arms.ALL))
                .reduce((a, b) -> new Arms(a.text() || b.text(), a.graph() || b.graph()))
                .orElse(Arms.ALL);
    }

    private static Stream<StateKey> upwards(Scope scope) {
        return Stream.iterate(Optional.of(scope), Optional::isPresent, at -> at.flatMap(Scope::parent))
                .map(at -> key(at.orElseThrow()));
    }
}
