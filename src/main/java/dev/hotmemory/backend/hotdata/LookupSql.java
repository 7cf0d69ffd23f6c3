package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Turns a {@link Lookup} into as few queries as fit, one as a rule. A query is a union of parts that all have a record's
 * columns; the parts that are not records use three of them.
 */
final class LookupSql {
    /** A longer statement parses more slowly than several at once. */
    private static final int QUERY_BYTES = 256 << 10;

    /** What a wish costs that adds a condition to a chain, as planning grows steeply with those. */
    private static final int CONDITION_BYTES = QUERY_BYTES / 64;

    /**
     * Twins are matched on the letters and digits whose lower case is the same in every Unicode version, in the engine
     * and here: Latin, Greek but for sigma, Cyrillic, and scripts that have no case. The rest is ignored, which finds a
     * few rows too many and never one too few.
     */
    private static final String UNSTABLE =
            "[^a-z0-9\\x{3B1}-\\x{3C1}\\x{3C4}-\\x{3C9}\\x{430}-\\x{45F}\\x{590}-\\x{E7F}\\x{3040}-\\x{9FFF}\\x{AC00}-\\x{D7A3}]+";

    private static final Pattern UNSTABLE_PATTERN = Pattern.compile(UNSTABLE);
    private static final int DIGEST_LENGTH = 10;
    private static final String KEY_PATH = "namespace || '/' || key";

    private LookupSql() {}

    /** Cuts a lookup into some that each fit a query; at least one. */
    static List<Lookup> slices(Lookup lookup) {
        var slicer = new Slicer(lookup);
        slicer.deal(Lookup::states, key -> Text.utf8Length(Rows.id(key)));
        slicer.deal(Lookup::heads, key -> Text.utf8Length(Rows.path(key)));
        slicer.deal(Lookup::histories, key -> Text.utf8Length(Rows.path(key)));
        slicer.deal(Lookup::revisions, id -> Text.utf8Length(id.toString()));
        slicer.deal(Lookup::cited, key -> Text.utf8Length(Rows.path(key)));
        slicer.deal(Lookup::twins, twin -> Text.utf8Length(twin.scope().path()) + DIGEST_LENGTH);
        slicer.deal(Lookup::turns, turns -> CONDITION_BYTES + Text.utf8Length(turns.conversation()));
        slicer.deal(Lookup::tagged, tagged -> 4L * CONDITION_BYTES);
        return slicer.slices;
    }

    private static final class Slicer {
        private final Lookup whole;
        private final List<Lookup> slices = new ArrayList<>();
        private long bytes;

        Slicer(Lookup whole) {
            this.whole = whole;
            startSlice();
        }

        private void startSlice() {
            slices.add(whole.isForCommit() ? Lookup.forCommit() : Lookup.forReading());
            bytes = 0;
        }

        <T> void deal(Function<Lookup, Set<T>> wishes, ToLongFunction<T> size) {
            for (T wish : wishes.apply(whole)) {
                if (bytes > QUERY_BYTES) {
                    startSlice();
                }
                wishes.apply(slices.get(slices.size() - 1)).add(wish);
                bytes += size.applyAsLong(wish) + 5;
            }
        }
    }

    /** The query for one slice and the {@code more} parts; empty if they ask for nothing. */
    static Optional<String> of(Lookup lookup, boolean hasStates, List<String> more) {
        List<String> parts = new ArrayList<>();
        List<String> ids = idSelects(lookup);
        if (!ids.isEmpty()) {
            parts.add(
                    "SELECT 'record' AS part, %s FROM (SELECT DISTINCT id FROM (%s)) w JOIN records r ON r.id = w.id%s"
                            .formatted(
                                    Rows.rowColumns(lookup.isForCommit()),
                                    String.join(" UNION ALL ", ids),
                                    Rows.cueJoin(lookup.isForCommit())));
        }
        Set<RecordKey> keys = inspectedKeys(lookup);
        if (lookup.isForCommit() && !keys.isEmpty()) {
            parts.add(part("cue", "id", "0", "''") + " FROM " + Table.CUE + " WHERE "
                    + Conditions.below(
                            "id",
                            Scope.outermost(keys.stream().map(RecordKey::scope).toList())) + " AND " + Sql.keyOf("id")
                    + " IN (SELECT path FROM wanted)");
        }
        if (hasStates && !lookup.states().isEmpty()) {
            parts.add(part("state", "id", "version", "entry") + statesAmong(lookup.states()));
        }
        parts.addAll(more);
        String with =
                ids.isEmpty() ? "" : "WITH " + records(lookup) + (keys.isEmpty() ? "" : ", " + wanted(lookup, keys));
        return parts.isEmpty() ? Optional.empty() : Optional.of(with + " " + union(parts));
    }

    /** DataFusion loses track of columns that parts qualify differently, and needs the window to give them one schema. */
    static String union(List<String> parts) {
        return "SELECT *, ROW_NUMBER() OVER () AS line FROM ("
                + Sql.unionAll(parts, part -> "SELECT * FROM (" + part + ") p") + ")";
    }

    /** The keys whose current revision and cue rows a lookup for a commit finds. */
    static Set<RecordKey> inspectedKeys(Lookup lookup) {
        Set<RecordKey> keys = new HashSet<>(lookup.heads());
        keys.addAll(lookup.histories());
        return keys;
    }

    /** The FROM and WHERE that find state entries. Version 0 marks a deleted one. */
    static String statesAmong(Collection<StateKey> keys) {
        return " FROM " + Table.STATE + " WHERE version <> 0 AND "
                + Sql.in("id", keys.stream().map(Rows::id).toList());
    }

    /** The SELECT list of a part that is not a record. */
    static String part(String name, String id, String number, String text) {
        return select(name, id, number, text, Rows.NO_VECTORS);
    }

    /** Likewise, where the records come with these other columns. */
    static String select(String name, String id, String number, String text, String others) {
        Map<String, String> given = Map.of("id", id, "revision", "CAST(" + number + " AS BIGINT)", "content", text);
        return Rows.RECORD_COLUMNS.stream()
                .map(column -> given.getOrDefault(column.name(), column.type().none) + " AS " + column.name())
                .collect(Collectors.joining(", ", "SELECT '" + name + "' AS part, ", ", " + others));
    }

    static Stream<Cells> rowsOf(String part, List<Cells> rows) {
        return rows.stream().filter(row -> row.text("part").equals(part));
    }

    /** Both record tables, narrowed to the scopes that the lookup names. */
    private static String records(Lookup lookup) {
        Set<String> paths = Stream.of(
                        inspectedKeys(lookup).stream().map(RecordKey::scope),
                        lookup.cited().stream().map(RecordKey::scope),
                        lookup.revisions().stream().map(RecordId::scope),
                        lookup.twins().stream().map(Fingerprint::scope),
                        lookup.turns().stream().map(Lookup.Turns::scope))
                .flatMap(scopes -> scopes.map(Scope::path))
                .collect(Collectors.toSet());
        String named = Sql.anyOf(Stream.concat(
                Stream.of(Sql.in("namespace", paths)),
                lookup.tagged().stream().map(tagged -> Conditions.within(tagged.scopes()))));
        return "records AS (SELECT * FROM (" + Sql.unionAll(Table.RECORDS, table -> "SELECT * FROM " + table)
                + ") WHERE " + named + ")";
    }

    /** The keys are written once, though three tables are searched for them. */
    private static String wanted(Lookup lookup, Set<RecordKey> keys) {
        return keys.stream()
                .map(key -> "(" + Sql.text(Rows.path(key)) + ","
                        + (lookup.histories().contains(key) ? 1 : 0) + ")")
                .collect(Collectors.joining(",", "wanted AS (SELECT * FROM (VALUES ", ") AS v(path, history))"));
    }

    private static List<String> idSelects(Lookup lookup) {
        List<String> selects = new ArrayList<>();
        String where = "SELECT id FROM records WHERE ";
        if (!inspectedKeys(lookup).isEmpty()) {
            selects.add("SELECT id FROM wanted JOIN records ON path = " + KEY_PATH + " WHERE history = 1 OR "
                    + Conditions.CURRENT);
        }
        if (!lookup.revisions().isEmpty()) {
            selects.add(where + Sql.in("id", lookup.revisions()));
        }
        if (!lookup.twins().isEmpty()) {
            String stable = "regexp_replace(lower(content), " + Sql.text(UNSTABLE) + ", '', 'g')";
            String digest = "substr(md5(namespace || subject || " + stable + "), 1, " + DIGEST_LENGTH + ")";
            selects.add("SELECT id FROM " + Table.MEMORY + " WHERE "
                    + Sql.in(
                            onlyIn(lookup.twins().stream().map(Fingerprint::scope), digest),
                            lookup.twins().stream().map(LookupSql::digest).toList()));
        }
        if (!lookup.cited().isEmpty()) {
            selects.add("SELECT id FROM (SELECT id, unnest(sources) AS cited FROM records WHERE " + Conditions.CURRENT
                    + ") WHERE "
                    + Sql.in(
                            Sql.keyOf("cited"),
                            lookup.cited().stream().map(Rows::path).toList()));
        }
        if (!lookup.turns().isEmpty()) {
            selects.add(
                    "SELECT id FROM (SELECT id, namespace, %s AS conversation, %s AS place FROM %s WHERE %s) WHERE %s"
                            .formatted(
                                    onlyIn(lookup.turns().stream().map(Lookup.Turns::scope), Conditions.CONVERSATION),
                                    onlyIn(lookup.turns().stream().map(Lookup.Turns::scope), Conditions.PLACE),
                                    Table.EPISODE,
                                    Conditions.CURRENT,
                                    Sql.anyOf(lookup.turns().stream().map(LookupSql::among))));
        }
        for (Lookup.Tagged tagged : lookup.tagged()) {
            selects.add(
                    "SELECT id FROM (SELECT id, created_at FROM records WHERE %s AND %s AND %s ORDER BY created_at DESC, id LIMIT %s)"
                            .formatted(
                                    Conditions.within(tagged.scopes()),
                                    Conditions.listed(tagged.now()),
                                    Conditions.tagged(List.of(tagged.tag())),
                                    tagged.limit()));
        }
        return selects;
    }

    /** The engine computes both sides of an AND for every row of every scope, but not the branch of a CASE. */
    private static String onlyIn(Stream<Scope> scopes, String costly) {
        return "CASE WHEN " + Sql.in("namespace", scopes.distinct().toList()) + " THEN " + costly + " END";
    }

    private static String among(Lookup.Turns turns) {
        String json = Json.MAPPER.writeValueAsString(turns.conversation());
        // Python escapes more characters than we do, if it writes a turn again.
        return "namespace = %s AND place BETWEEN %s AND %s AND (conversation = %s OR strpos(conversation, '\\u') > 0)"
                .formatted(
                        Sql.text(turns.scope().path()),
                        turns.first(),
                        turns.last(),
                        Sql.text(json.substring(1, json.length() - 1)));
    }

    private static String digest(Fingerprint twin) {
        String text = twin.scope().path()
                + twin.subject()
                + UNSTABLE_PATTERN.matcher(twin.normalizedContent()).replaceAll("");
        try {
            byte[] hash = MessageDigest.getInstance("MD5").digest(text.getBytes(StandardCharsets.UTF_8));
            return HexFormat.of().formatHex(hash, 0, DIGEST_LENGTH / 2);
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("The JVM lacks MD5", e);
        }
    }
}
