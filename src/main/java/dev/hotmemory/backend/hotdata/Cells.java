package dev.hotmemory.backend.hotdata;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** One row of a result. A null text or list reads as empty. */
record Cells(Map<String, Integer> columns, JsonNode values) {
    private JsonNode at(String column) {
        Integer index = columns.get(column);
        if (index == null) {
            throw Failures.malformed("the column " + column);
        }
        return values.path(index);
    }

    boolean isNull(String column) {
        return at(column).isNull();
    }

    String text(String column) {
        return isNull(column) ? "" : at(column).asString();
    }

    long number(String column) {
        return isNull(column) ? 0 : at(column).asLong();
    }

    /** NaN for null. */
    double real(String column) {
        return isNull(column) ? Double.NaN : at(column).asDouble();
    }

    List<String> texts(String column) {
        return at(column).valueStream().map(JsonNode::asString).toList();
    }

    @Nullable
    Instant time(String column) {
        return isNull(column) ? null : OffsetDateTime.parse(text(column)).toInstant();
    }

    /** Null also for zeros, which stand for no vector, and for what is not finite. */
    float @Nullable [] vector(String column) {
        JsonNode items = at(column);
        float[] vector = new float[items.size()];
        boolean zero = true;
        for (int i = 0; i < vector.length; i++) {
            if (!items.path(i).isNumber()) {
                return null;
            }
            vector[i] = (float) items.path(i).asDouble();
            zero &= vector[i] == 0;
        }
        return zero ? null : vector;
    }

    @Override
    public String toString() {
        return "Cells" + columns.keySet();
    }
}
