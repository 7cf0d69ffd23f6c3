package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.Collection;
import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Scopes, keys and filters, in the JSON that the schema's functions take. */
final class Requests {
    private Requests() {}

    static ObjectNode object() {
        return Json.MAPPER.createObjectNode();
    }

    /** Sets {@code name} to an array of the items, unless there are none. */
    static <T> void list(ObjectNode request, String name, Collection<T> items, Function<T, JsonNode> each) {
        if (!items.isEmpty()) {
            ArrayNode array = request.withArrayProperty(name);
            items.forEach(item -> array.add(each.apply(item)));
        }
    }

    static ObjectNode scope(Scope scope) {
        return scope(scope.path());
    }

    private static ObjectNode scope(String scopePath) {
        String whole = scopePath.isEmpty() ? "" : scopePath + "/";
        int slash = Math.max(0, whole.indexOf('/'));
        return object().put("tenant", whole.substring(0, slash)).put("path", whole.substring(slash));
    }

    /** The {@link Scope#path()} of a row of an answer; empty for a state of the store itself. */
    static String scopePath(JsonNode row) {
        String whole = row.path("tenant").stringValue() + row.path("path").stringValue();
        return whole.substring(0, Math.max(0, whole.length() - 1));
    }

    static ObjectNode key(RecordKey key) {
        return scope(key.scope()).put("key", key.storedKey());
    }

    static ObjectNode key(StateKey key) {
        return scope(key.path()).put("name", key.name());
    }

    static @Nullable String time(@Nullable Instant time) {
        return time == null ? null : Limits.requireTime(time).toString();
    }

    static ObjectNode filter(Filter filter) {
        ObjectNode json = object().put("subject", filter.subject()).put("actor", filter.actor());
        list(json, "kinds", filter.kinds(), kind -> json.stringNode(kind.label()));
        list(json, "tags", filter.tags(), json::stringNode);
        filter.ranges()
                .forEach((field, range) -> json.put(
                        field.name().toLowerCase(Locale.ROOT),
                        "[" + Objects.toString(range.start(), "") + "," + Objects.toString(range.end(), "") + ")"));
        return json;
    }
}
