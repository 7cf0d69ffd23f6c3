package dev.hotmemory.backend.hotdata;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** An index on one column, named as the Python library names it. */
record Index(Table table, String column, String type) {
    static final Set<Index> TEXT = onRecords("content", "bm25");
    static final Set<Index> SORTED = onRecords("created_at", "sorted");
    static final Set<Index> VECTOR = Set.of(
            new Index(Table.MEMORY, "content_embedding", "vector"),
            new Index(Table.EPISODE, "content_embedding", "vector"),
            new Index(Table.CUE, "cues_embedding", "vector"));

    private static Set<Index> onRecords(String column, String type) {
        return Set.of(new Index(Table.MEMORY, column, type), new Index(Table.EPISODE, column, type));
    }

    String name() {
        return table.name() + "_" + column + "_" + type;
    }

    Map<String, Object> definition() {
        var body = new HashMap<String, Object>(
                Map.of("index_name", name(), "index_type", type, "columns", List.of(column), "async", true));
        if (type.equals("vector")) {
            body.put("metric", "cosine");
        }
        return body;
    }

    boolean matches(JsonNode listed) {
        return listed.path("index_type").asString("").equals(type)
                && listed.path("columns").size() == 1
                && listed.path("columns").path(0).asString("").equals(column)
                && (!type.equals("vector") || listed.path("metric").asString("").equals("cosine"));
    }
}
