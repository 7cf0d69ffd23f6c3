package dev.hotmemory.internal.text;

import dev.hotmemory.error.RefusedException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Collection;
import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON objects as immutable maps, in the one form that reads back equal from every backend. */
public final class Json {
    /** Reads the NaN and Infinity that Python may have written. */
    public static final JsonMapper MAPPER = JsonMapper.builder()
            .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
            .build();

    private static final int MAX_DEPTH = 64;

    private Json() {}

    /** A deep, immutable copy with sorted keys. Refuses what JSON cannot hold. */
    public static Map<String, Object> copyOf(Map<String, ?> object) {
        return object(object, 1, true);
    }

    public static String write(Map<String, ?> object) {
        return object.isEmpty() ? "{}" : MAPPER.writeValueAsString(object);
    }

    /** Reads a stored object. */
    public static Map<String, Object> read(String json) {
        try {
            return json.equals("{}") ? Map.of() : object(MAPPER.readValue(json, Map.class), 1, false);
        } catch (JacksonException e) { // Its message would quote the text.
            throw new RefusedException("A stored payload is not a JSON object");
        }
    }

    private static Map<String, Object> object(Map<?, ?> object, int depth, boolean strict) {
        Map<String, Object> copy = new TreeMap<>(Text.CODE_POINT_ORDER);
        object.forEach((key, value) -> {
            if (!(key instanceof String name)) {
                throw new RefusedException("A payload's keys must be strings");
            }
            copy.put(Text.storable(name), value == null ? null : value(value, depth + 1, strict));
        });
        return Collections.unmodifiableMap(copy);
    }

    private static Object value(Object value, int depth, boolean strict) {
        if (value instanceof String text) {
            return Text.storable(text);
        }
        if (value instanceof Boolean) {
            return value;
        }
        if (value instanceof Number number) {
            return number(number, strict);
        }
        RefusedException.require(!strict || depth <= MAX_DEPTH, "A payload may have at most 64 levels");
        if (value instanceof Map<?, ?> object) {
            return object(object, depth, strict);
        }
        if (value instanceof Collection<?> items) {
            return items.stream()
                    .map(item -> item == null ? null : value(item, depth + 1, strict))
                    .toList();
        }
        throw new RefusedException("A payload cannot hold a " + value.getClass().getName());
    }

    /** An integer becomes the narrowest of Integer, Long and BigInteger, and any other number a Double. */
    private static Number number(Number number, boolean strict) {
        if (number instanceof Double || number instanceof Float || number instanceof BigDecimal) {
            double real = Double.parseDouble(number.toString());
            RefusedException.require(!strict || Double.isFinite(real), "A payload cannot hold NaN or an infinity");
            RefusedException.require(
                    !(number instanceof BigDecimal exact) || exact.compareTo(BigDecimal.valueOf(real)) == 0,
                    "A payload's decimals must fit a 64-bit float; pass a longer one as a string");
            return real;
        }
        if (number instanceof BigInteger big && big.bitLength() >= Long.SIZE) {
            RefusedException.require(
                    !strict || big.bitLength() <= 3000, "A payload's integers may have at most 3,000 bits");
            return big;
        }
        long whole = number.longValue();
        if (whole == (int) whole) {
            return (int) whole;
        }
        return whole;
    }
}
