package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.Scope;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The states table. A key is the scope's path, a slash, a zero and the name, so a scope and all below it are one range. */
final class States {
    private static final int PAGE_ENTRIES = 256;

    private States() {}

    static List<State> read(Sql sql, Collection<StateKey> keys) {
        List<State> states = new ArrayList<>();
        for (StateKey key : keys) {
            sql.first(
                            "SELECT version, value FROM states WHERE key = ?",
                            row -> new State(key, row.getLong(1), row.getString(2)),
                            encode(key))
                    .ifPresent(states::add);
        }
        return states;
    }

    /** 0 if the entry is absent. */
    static long version(Sql sql, StateKey key) {
        return sql.number("SELECT version FROM states WHERE key = ?", encode(key));
    }

    static void put(Sql sql, State state) {
        sql.update(
                "INSERT INTO states VALUES (?, ?, ?) ON CONFLICT (key) DO UPDATE SET version = excluded.version, value = excluded.value",
                encode(state.key()),
                state.version(),
                state.value());
    }

    static void delete(Sql sql, StateKey key) {
        sql.update("DELETE FROM states WHERE key = ?", encode(key));
    }

    static void erase(Sql sql, Scope scope) {
        sql.update("DELETE FROM states WHERE key >= ? AND key < ?", prefix(scope), Bytes.after(prefix(scope)));
    }

    static Page<State> firstPage(Reader reader, @Nullable Scope within, String namePrefix) {
        return within == null
                ? page(reader, new byte[] {0}, new byte[] {(byte) 0xff}, namePrefix)
                : page(reader, prefix(within), Bytes.after(prefix(within)), namePrefix);
    }

    private static Page<State> page(Reader reader, byte[] start, byte[] end, String namePrefix) {
        List<State> states = new ArrayList<>();
        return reader.sql()
                .query(
                        "SELECT key FROM states WHERE key >= ? AND key < ? ORDER BY key",
                        rows -> {
                            long bytes = 0;
                            while (rows.next()) {
                                byte[] stored = rows.getBytes(1);
                                if (states.size() == PAGE_ENTRIES || bytes >= Page.BYTES) {
                                    return new Page<>(states, next -> page(next, stored, end, namePrefix));
                                }
                                bytes += stored.length;
                                StateKey key = decode(stored);
                                if (!key.path().isEmpty() && key.name().startsWith(namePrefix)) {
                                    for (State state : read(reader.sql(), List.of(key))) {
                                        states.add(state);
                                        bytes += state.value().length();
                                    }
                                }
                            }
                            return new Page<>(states, null);
                        },
                        start,
                        end);
    }

    private static byte[] prefix(Scope scope) {
        return Bytes.utf8(scope.path() + "/");
    }

    private static byte[] encode(StateKey key) {
        return Bytes.utf8(key.path() + "/\0" + key.name());
    }

    private static StateKey decode(byte[] stored) {
        String text = new String(stored, StandardCharsets.UTF_8);
        int zero = text.indexOf('\0');
        return new StateKey(text.substring(0, zero - 1), text.substring(zero + 1));
    }
}
