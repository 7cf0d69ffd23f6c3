package dev.hotmemory.lifecycle;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.Limits;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.ObjectReader;

/** The fields of one line of an export. Each is taken once, so that what is left over is unknown. No refusal quotes a value. */
final class Fields {
    private static final ObjectReader READER =
            Json.MAPPER.readerFor(Object.class).with(StreamReadFeature.STRICT_DUPLICATE_DETECTION);

    private final Map<?, ?> left;

    Fields(String line) {
        if (!(parse(line) instanceof Map<?, ?> object)) {
            throw new RefusedException("It is not one JSON object with distinct names");
        }
        left = object;
    }

    private static @Nullable Object parse(String line) {
        try {
            return READER.readValue(line);
        } catch (JacksonException e) { // Its message would quote the text.
            return null;
        }
    }

    String text(String name) {
        return required(name, optionalText(name));
    }

    @Nullable
    String optionalText(String name) {
        return take(name, String.class, "a string");
    }

    long number(String name) {
        Number number = required(name, take(name, Number.class, "a whole number"));
        if (!(number instanceof Integer || number instanceof Long)) {
            throw mustBe(name, "a whole number");
        }
        return number.longValue();
    }

    List<String> texts(String name) {
        List<?> items = take(name, List.class, "a list of strings");
        if (items != null && !items.stream().allMatch(String.class::isInstance)) {
            throw mustBe(name, "a list of strings");
        }
        return items == null
                ? List.of()
                : items.stream().map(String.class::cast).toList();
    }

    @SuppressWarnings("unchecked") // JSON names are strings.
    Map<String, ?> object(String name) {
        Map<String, ?> object = take(name, Map.class, "an object");
        return object == null ? Map.of() : object;
    }

    @Nullable
    Instant time(String name) {
        String text = take(name, String.class, "a time such as 2026-03-01T09:30:00Z");
        try {
            return text == null ? null : Limits.requireTime(Instant.parse(text));
        } catch (DateTimeParseException e) {
            throw mustBe(name, "a time such as 2026-03-01T09:30:00Z");
        }
    }

    void requireNoOthers() {
        RefusedException.require(left.isEmpty(), "It has a field that the format does not define");
    }

    static <T> T required(String name, @Nullable T value) {
        if (value == null) {
            throw new RefusedException("The field '" + name + "' is missing");
        }
        return value;
    }

    static RefusedException mustBe(String name, String what) {
        return new RefusedException("The field '" + name + "' must be " + what);
    }

    private <T> @Nullable T take(String name, Class<T> type, String what) {
        Object value = left.remove(name);
        if (value != null && !type.isInstance(value)) {
            throw mustBe(name, what);
        }
        return type.cast(value);
    }
}
