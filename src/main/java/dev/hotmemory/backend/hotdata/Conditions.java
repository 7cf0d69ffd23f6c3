package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Selection;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The WHERE conditions on a record table. */
final class Conditions {
    static final String CURRENT = "superseded_by IS NULL";

    /** The JSON text of a turn's conversation. A quote within a JSON string is escaped, so no text can pose as a field. */
    static final String CONVERSATION = turnField("conversation", "\"((?:[^\"\\\\]|\\\\.)*)\"");

    static final String PLACE = "CAST(" + turnField("place", "([0-9]{1,18})") + " AS BIGINT)";

    /** Above this many scopes, one list for each depth plans faster than a chain of ORs. */
    private static final int LONGEST_CHAIN = 8;

    private Conditions() {}

    private static String turnField(String name, String value) {
        return "regexp_match(payload, " + Sql.text("\"hotmemory\\.turn\": ?\\{.*?\"" + name + "\": ?" + value) + ")[1]";
    }

    /** At or below the scopes; none means everywhere. A seed row has no namespace. */
    static String within(Collection<Scope> scopes) {
        return scopes.isEmpty() ? "namespace IS NOT NULL" : below("(namespace || '/')", scopes);
    }

    /** Whether a text starts with one of the scopes' paths and a slash, as ids do. */
    static String below(String text, Collection<Scope> scopes) {
        if (scopes.size() <= LONGEST_CHAIN) {
            return Sql.anyOf(
                    scopes.stream().map(scope -> "starts_with(" + text + ", " + Sql.text(scope.path() + "/") + ")"));
        }
        Map<Integer, List<Scope>> byDepth = scopes.stream()
                .collect(Collectors.groupingBy(scope -> scope.labels().size()));
        return Sql.anyOf(byDepth.entrySet().stream().map(same -> {
            String head = "substr_index(" + text + ", '/', " + same.getKey() + ")";
            return head + " <> " + text + " AND " + Sql.in(head, same.getValue());
        }));
    }

    static String listed(Instant now) {
        return CURRENT + " AND (forget_after IS NULL OR forget_after > " + Sql.time(now) + ")";
    }

    static String matching(Filter filter) {
        var all = new StringJoiner(" AND ");
        all.add(Sql.in("kind", filter.kinds().stream().map(Kind::label).toList()));
        if (filter.subject() != null) {
            all.add("subject = " + Sql.text(filter.subject()));
        }
        if (filter.actor() != null) {
            all.add("actor = " + Sql.text(filter.actor()));
        }
        if (!filter.tags().isEmpty()) {
            all.add(tagged(filter.tags()));
        }
        filter.ranges().forEach((field, range) -> {
            String column = field.name().toLowerCase(Locale.ROOT);
            all.add(range.start() == null ? column + " IS NOT NULL" : column + " >= " + Sql.time(range.start()));
            if (range.end() != null) {
                all.add(column + " < " + Sql.time(range.end()));
            }
        });
        return all.toString();
    }

    static String tagged(List<String> tags) {
        return "array_has_all(tags, " + Sql.texts(tags) + ")";
    }

    /** The rows of the table that a search ranks. */
    static String selected(Table table, Selection selection) {
        String within = within(selection.scopes());
        String common = within + " AND " + matching(selection.filter());
        if (selection.asOf() == null) {
            return common + " AND " + listed(selection.now());
        }
        String asOf = Sql.time(selection.asOf());
        String begun =
                "CASE WHEN valid_from IS NULL THEN revision = 1 OR created_at <= %1$s ELSE valid_from <= %1$s END"
                        .formatted(asOf);
        return """
                %s AND (valid_until IS NULL OR valid_until > %s) AND id IN (
                  SELECT namespace || '/' || key || '@' || CAST(max(CASE WHEN %s THEN revision END) AS VARCHAR)
                  FROM %s WHERE %s GROUP BY namespace, key HAVING max(CASE WHEN %s THEN 1 ELSE 0 END) = 1)""".formatted(common, asOf, begun, table, within, listed(selection.now()));
    }
}
