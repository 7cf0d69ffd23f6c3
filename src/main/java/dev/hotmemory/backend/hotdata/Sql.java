package dev.hotmemory.backend.hotdata;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Literals and lists. The engine has no bind parameters, so every value reaches SQL through here. */
final class Sql {
    static final String TIME_TYPE = "'Timestamp(Microsecond, Some(\"UTC\"))'";

    private Sql() {}

    /** Only the quote is special; a backslash is an ordinary character. */
    static String text(String value) {
        return "'" + value.replace("'", "''") + "'";
    }

    /** A TIMESTAMP literal is in nanoseconds, and fails on a column that has a year outside 1677 to 2262. */
    static String time(Instant value) {
        return "arrow_cast('" + value.truncatedTo(ChronoUnit.MICROS) + "', " + TIME_TYPE + ")";
    }

    static String vector(float[] value) {
        var items = new StringJoiner(",", "ARRAY[", "]");
        for (float item : value) {
            items.add(Float.toString(item));
        }
        return items.toString();
    }

    static String texts(Collection<?> values) {
        return values.isEmpty() ? "CAST(ARRAY[] AS VARCHAR[])" : "ARRAY[" + commas(values) + "]";
    }

    static String in(String expression, Collection<?> values) {
        return values.isEmpty() ? "FALSE" : expression + " IN (" + commas(values) + ")";
    }

    static String anyOf(Stream<String> conditions) {
        String any = conditions.collect(Collectors.joining(") OR ("));
        return any.isEmpty() ? "FALSE" : "((" + any + "))";
    }

    static <T> String unionAll(Collection<T> parts, Function<T, String> select) {
        return parts.stream().map(select).collect(Collectors.joining(" UNION ALL "));
    }

    /** The {@code namespace/key} of an id. A label may hold an {@code @}. */
    static String keyOf(String id) {
        return "regexp_replace(" + id + ", '@[0-9]+$', '')";
    }

    /** Adds the rows whose ids the table lacks. The first column is the id. */
    static String guardedInsert(Table table, List<List<?>> rows) {
        var values = new StringJoiner(",");
        for (List<?> row : rows) {
            values.add(row.stream().map(Sql::literal).collect(Collectors.joining(",", "(", ")")));
        }
        String columns = String.join(", ", table.columnNames());
        return "INSERT INTO %s (%s) SELECT * FROM (VALUES %s) AS v(%s) WHERE id NOT IN (%s)"
                .formatted(table, columns, values, columns, storedIds(table, rows));
    }

    /** Selects those ids of the rows that the table has. */
    static String storedIds(Table table, List<List<?>> rows) {
        return "SELECT id FROM " + table + " WHERE "
                + in("id", rows.stream().map(row -> row.get(0)).toList());
    }

    private static String literal(@Nullable Object value) {
        if (value instanceof String text) {
            return text(text);
        }
        if (value instanceof Instant time) {
            return time(time);
        }
        if (value instanceof float[] vector) {
            return "CAST(" + vector(vector) + " AS REAL[])";
        }
        if (value instanceof List<?> items) {
            return texts(items);
        }
        return value == null ? "NULL" : Long.toString((Long) value);
    }

    private static String commas(Collection<?> values) {
        return values.stream().map(value -> text(value.toString())).collect(Collectors.joining(","));
    }
}
