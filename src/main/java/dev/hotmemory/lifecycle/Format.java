package dev.hotmemory.lifecycle;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.Scope;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The lines of an export other than records: a header, then the records, then the state entries, then an end. */
final class Format {
    static final int VERSION = 1;

    private static final String NAME = "hotmemory";
    private static final int STATE_NAME_BYTES = 1024;

    private Format() {}

    static String header(@Nullable EmbeddingSpace space) {
        Map<String, Object> line = line("header");
        line.put("format", NAME);
        line.put("version", VERSION);
        if (space != null) {
            line.put("model", space.model());
            line.put("dimensions", space.dimensions());
        }
        return Json.write(line);
    }

    /** The model of the export's vectors, or null if it has none. */
    static @Nullable EmbeddingSpace readHeader(Fields fields) {
        RefusedException.require(NAME.equals(fields.text("format")), "It is not the header of a hotmemory export");
        long version = fields.number("version");
        RefusedException.require(
                version == VERSION,
                "The export has format version " + version + ", and this library reads version " + VERSION);
        String model = fields.optionalText("model");
        return model == null
                ? null
                : new EmbeddingSpace(
                        model, (int) Math.min(Integer.MAX_VALUE, Math.max(0, fields.number("dimensions"))));
    }

    static String state(State state) {
        Map<String, Object> line = line("state");
        line.put("scope", state.key().path());
        line.put("name", state.key().name());
        line.put("value", state.value());
        return Json.write(line);
    }

    static StateKey readStateKey(Fields fields) {
        return StateKey.of(checked(Scope.ofPath(fields.text("scope"))), storable(fields, "name", STATE_NAME_BYTES));
    }

    static String readStateValue(Fields fields) {
        return storable(fields, "value", Limits.TEXT_BYTES);
    }

    /** It counts the lines between the header and itself, which shows that none was lost. */
    static String end(long items) {
        Map<String, Object> line = line("end");
        line.put("items", items);
        return Json.write(line);
    }

    /** Refuses a path that a caller's labels could not have given. */
    static Scope checked(Scope scope) {
        Limits.requireBytes(scope.path(), Limits.SCOPE_BYTES, "scope");
        Scope unused = Scope.of(scope.labels());
        return scope;
    }

    static Map<String, Object> line(String type) {
        return new LinkedHashMap<>(Map.of("type", type));
    }

    private static String storable(Fields fields, String name, int maxBytes) {
        String text = Limits.requireBytes(fields.text(name), maxBytes, "state's " + name);
        RefusedException.require(Text.storable(text).equals(text), "A state entry cannot hold NUL or a lone surrogate");
        return text;
    }
}
