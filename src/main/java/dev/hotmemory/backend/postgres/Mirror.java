package dev.hotmemory.backend.postgres;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.internal.index.Analyzed;
import dev.hotmemory.backend.internal.index.CachedIndex;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.Revision;
import dev.hotmemory.backend.internal.index.ScopeIndex;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The index of a scope's current rows, with the point in the server's history that it has reached. */
final class Mirror extends CachedIndex {
    private volatile @Nullable JsonNode position;

    Mirror(Extent extent) {
        super(extent);
    }

    /** Whether it can be searched. */
    boolean isReady() {
        return loaded().getNow(false);
    }

    /** The entry for it in a request of {@code changes_since}. */
    ObjectNode request() {
        ObjectNode request = Requests.scope(extent().scope());
        return position instanceof ObjectNode reached ? request.setAll(reached) : request;
    }

    /** Takes a position from before the first row was read, so that the first catch-up repairs what the load missed. */
    void startAt(JsonNode changes) {
        position = changes.get("position");
    }

    void load(List<Row> rows) {
        load(analyzed(rows.stream()));
    }

    /**
     * Applies what the server answered to a {@link #request}, unless another search has brought it further meanwhile.
     *
     * @return a view that is at least as new as the answer
     */
    synchronized ScopeIndex.View catchUp(JsonNode request, JsonNode changes) {
        long reached = completed(requireNonNull(position));
        if (reached == completed(request) || reached <= completed(changes.get("position"))) {
            Map<RecordKey, List<Analyzed>> keys =
                    analyzed(changes.get("rows").valueStream().map(Rows::read));
            if (changes.hasNonNull("keys")) {
                Set<String> left = changes.get("keys")
                        .valueStream()
                        .map(JsonNode::stringValue)
                        .collect(Collectors.toSet());
                keys().stream()
                        .filter(key -> !left.contains(key.scope().path() + "/" + key.storedKey()))
                        .forEach(gone -> keys.put(gone, List.of()));
            }
            if (!keys.isEmpty()) {
                write(keys);
            }
            position = changes.get("position");
        }
        return view();
    }

    private static long completed(JsonNode position) {
        return position.get("completed").longValue();
    }

    private static Map<RecordKey, List<Analyzed>> analyzed(Stream<Row> rows) {
        Map<RecordKey, List<Analyzed>> keys = new LinkedHashMap<>();
        rows.forEach(row ->
                keys.put(row.key(), Analyzed.ofKey(List.of(new Revision(Revision.KEPT, row)), false, true)));
        return keys;
    }
}
