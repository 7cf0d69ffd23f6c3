package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Ranking;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The one query of a search. It scores narrow rows, numbers them by each signal, and joins only the best to their records.
 * A distance is selected under a name before anything orders by it, which keeps the engine from using a vector index:
 * that would miss every row written after its build.
 */
final class SearchSql {
    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_]{1,255}");
    private static final int MOST_WORDS = 1024;
    private static final int FUSION_OFFSET = 60;

    /** The engine cuts to the depth after a plain condition, but perhaps before one with a subquery. */
    private static final int DEPTH_BEFORE_A_SUBQUERY = 10_000;

    /** The text score here is rough, so this many times the rows are fetched and scored again. */
    private static final int TEXT_SURPLUS = 2;

    private static final List<String> SIGNALS = List.of("distance", "cue_distance", "text_score");
    private static final List<String> STATISTICS =
            List.of("size", "mean_length", "distances", "distance_sum", "distance_squares", "matches");

    private final Search search;
    private final List<Table> tables;
    private final Needles needles;

    SearchSql(Search search) {
        this.search = search;
        this.tables = Table.matching(search.selection().filter());
        this.needles = Needles.of(ranksInEngine(search) ? List.of() : search.terms());
    }

    /** Whether the engine's own scores are the ranking's, as in the Python library. */
    static boolean ranksInEngine(Search search) {
        return search.ranking() == Ranking.VECTOR || search.ranking() == Ranking.FUSED;
    }

    /** The rows of one pool, each once. */
    static List<Cells> rowsOf(Table table, List<Cells> rows) {
        Set<String> ids = new HashSet<>();
        return LookupSql.rowsOf("record", rows)
                .filter(row -> Table.of(Kind.ofLabel(row.text("kind"))).equals(table) && ids.add(row.text("id")))
                .toList();
    }

    Needles needles() {
        return needles;
    }

    /** Selects the final results, each with its {@code score} and {@code position}. */
    String answer(boolean states) {
        String pools = search.apart() ? "PARTITION BY pool" : "";
        String score = search.ranking() == Ranking.VECTOR
                ? "1 - distance"
                : "NULLIF(" + share("distance") + " + " + share("cue_distance") + " + " + share("text_score") + ", 0)";
        String best = """
                SELECT * FROM (
                  SELECT *, ROW_NUMBER() OVER (%s ORDER BY score DESC, distance NULLS LAST, created_at DESC, id) AS position
                  FROM (SELECT *, %s AS score FROM (%s)) WHERE score IS NOT NULL)
                WHERE position <= %s""".formatted(pools, score, numbered(scored(), pools), search.limit());
        return withRecords(best, List.of("score", "position"), states);
    }

    private String share(String signal) {
        return "CASE WHEN %s THEN 1 / CAST(%s + by_%s AS DOUBLE) ELSE 0 END"
                .formatted(among(signal, search.depth()), FUSION_OFFSET, signal);
    }

    /** Selects the candidates, with the statistics of their pool unless {@link #ranksInEngine}. */
    String candidates(boolean states) {
        boolean rough = !ranksInEngine(search);
        String numbered = numbered(rough ? withStatistics(scored()) : scored(), "PARTITION BY pool");
        var wanted = new StringJoiner(" OR ");
        wanted.add(among("distance", search.depth())).add(among("cue_distance", search.depth()));
        // A rough score of 0 counts too, so a small pool comes whole and its statistics are exact.
        long surplus = rough ? TEXT_SURPLUS : 1;
        wanted.add(among("text_score", surplus * search.depth()));
        if (hasNeighbours()) {
            String seed = among("distance", search.seeds()) + " OR (text_score > 0 AND "
                    + among("text_score", surplus * search.seeds()) + ")";
            numbered = """
                    SELECT *, max(CASE WHEN %1$s THEN 1 ELSE 0 END) OVER (PARTITION BY namespace, conversation
                      ORDER BY place RANGE BETWEEN %2$s PRECEDING AND %2$s FOLLOWING) AS near FROM (%3$s)""".formatted(seed, search.radius(), numbered);
            wanted.add("(place IS NOT NULL AND near = 1)");
        }
        List<String> statistics = Stream.concat(
                        STATISTICS.stream(),
                        IntStream.range(0, needles.patterns().size()).mapToObj(i -> "df" + i))
                .toList();
        return withRecords("SELECT * FROM (" + numbered + ") WHERE " + wanted, rough ? statistics : List.of(), states);
    }

    private boolean hasNeighbours() {
        return search.seeds() > 0 && search.radius() > 0 && tables.contains(Table.EPISODE);
    }

    private static String among(String signal, long depth) {
        return "(" + signal + " IS NOT NULL AND by_" + signal + " <= " + depth + ")";
    }

    private String withRecords(String best, List<String> extra, boolean states) {
        List<String> columns = Stream.concat(SIGNALS.stream(), extra.stream()).toList();
        String within = Conditions.within(search.selection().scopes());
        String records = "SELECT 'record' AS part, %s, %s FROM (%s) b JOIN (%s) r ON r.id = b.id"
                .formatted(
                        Rows.columnsOf("r"),
                        doubles(columns, name -> "b." + name),
                        best,
                        Sql.unionAll(tables, table -> "SELECT * FROM " + table + " WHERE " + within));
        String entries = LookupSql.select("state", "id", "version", "entry", doubles(columns, name -> "NULL"))
                + LookupSql.statesAmong(search.states());
        return states ? LookupSql.union(List.of(records, entries)) : records;
    }

    private static String doubles(List<String> names, UnaryOperator<String> value) {
        return names.stream()
                .map(name -> "CAST(" + value.apply(name) + " AS DOUBLE) AS " + name)
                .collect(Collectors.joining(", "));
    }

    private String numbered(String scored, String pools) {
        String ties = search.ranking() == Ranking.VECTOR ? "created_at DESC, id" : "id";
        return "SELECT *, %s, %s, %s FROM (%s)"
                .formatted(
                        number("distance", search.vector() != null, pools + " ORDER BY distance NULLS LAST, " + ties),
                        number("cue_distance", usesCues(), pools + " ORDER BY cue_distance NULLS LAST, id"),
                        number(
                                "text_score",
                                !search.terms().isEmpty(),
                                "PARTITION BY pool ORDER BY text_score DESC NULLS LAST, id"),
                        scored);
    }

    private static String number(String signal, boolean used, String window) {
        return (used ? "CAST(ROW_NUMBER() OVER (" + window + ") AS BIGINT)" : "0") + " AS by_" + signal;
    }

    private boolean usesCues() {
        return search.vector() != null && search.ranking() != Ranking.VECTOR;
    }

    /** Every selected row with its distances, and with the engine's BM25 or how often each needle is in it. */
    private String scored() {
        String selected = Sql.unionAll(
                tables,
                table -> "SELECT %s AS pool, * FROM %s WHERE %s"
                        .formatted(
                                Table.RECORDS.indexOf(table), table, Conditions.selected(table, search.selection())));
        var columns = new StringJoiner(", ").add("pool, id, namespace, created_at, array_length(cues) > 0 AS cued");
        columns.add("character_length(content) AS length");
        if (hasNeighbours()) {
            columns.add(Conditions.CONVERSATION + " AS conversation").add(Conditions.PLACE + " AS place");
        }
        if (!needles.patterns().isEmpty()) {
            columns.add(eachNeedle(
                    ", ",
                    i -> "regexp_count(haystack, %s) AS tf%s"
                            .formatted(Sql.text(needles.patterns().get(i)), i)));
            selected = "SELECT *, " + Needles.HAYSTACK + " AS haystack FROM (" + selected + ")";
        }
        var signals = new StringJoiner(", ");
        var from = new StringBuilder("(" + withDistance(columns.toString(), "content_embedding", selected) + ") s");
        if (usesCues()) {
            String cues = "SELECT * FROM " + Table.CUE + " WHERE "
                    + Conditions.below("id", search.selection().scopes());
            from.append(" LEFT JOIN (")
                    .append(withDistance("id", "cues_embedding", cues))
                    .append(") c ON c.id = s.id");
        }
        signals.add(
                (usesCues() ? "CASE WHEN s.cued THEN c.distance END" : "CAST(NULL AS DOUBLE)") + " AS cue_distance");
        if (ranksInEngine(search)) {
            String words = search.terms().isEmpty() ? "" : quotedWords();
            if (!words.isEmpty()) {
                from.append(" LEFT JOIN (").append(bm25(words)).append(") t ON t.id = s.id");
            }
            signals.add("CAST(" + (words.isEmpty() ? "NULL" : "t.score") + " AS DOUBLE) AS text_score");
        }
        return "SELECT s.*, " + signals + " FROM " + from;
    }

    /** Zeros stand for no vector, and the engine puts them at a distance of exactly 1. */
    private String withDistance(String columns, String vector, String from) {
        if (search.vector() == null) {
            return "SELECT " + columns + ", CAST(NULL AS DOUBLE) AS distance FROM (" + from + ")";
        }
        return """
                SELECT %1$s, CASE WHEN raw < 0 THEN 0 WHEN raw > 2 THEN 2 WHEN raw <> 1 THEN raw
                  WHEN NOT array_has_all(CAST(ARRAY[0.0] AS REAL[]), %2$s) THEN raw END AS distance
                FROM (SELECT v.*, CAST(cosine_distance(v.%2$s, %3$s) AS DOUBLE) AS raw FROM (%4$s) v)""".formatted(columns, vector, Sql.vector(search.vector()), from);
    }

    private String bm25(String words) {
        Selection selection = search.selection();
        int depth = selection.asOf() == null ? search.depth() : Math.max(search.depth(), DEPTH_BEFORE_A_SUBQUERY);
        return Sql.unionAll(
                tables,
                table -> "SELECT id, score FROM bm25_search(%s, 'content', %s, %s) WHERE %s"
                        .formatted(
                                Sql.text(table.toString()),
                                Sql.text(words),
                                depth,
                                Conditions.selected(table, selection)));
    }

    /** The engine reads its query as search syntax, so each word goes as a literal. */
    private String quotedWords() {
        return WORD.matcher(search.text())
                .results()
                .limit(MOST_WORDS)
                .map(word -> '"' + word.group() + '"')
                .collect(Collectors.joining(" "));
    }

    /** Adds the pool's statistics, and a BM25 over the needles and lengths in characters. */
    private String withStatistics(String scored) {
        var totals = new StringJoiner(", ");
        Map.of(
                        "size", "count(*)",
                        "mean_length", "avg(length)",
                        "distances", "count(distance)",
                        "distance_sum", "sum(distance)",
                        "distance_squares", "sum(distance * distance)")
                .forEach((name, total) -> totals.add(total + " OVER (PARTITION BY pool) AS " + name));
        String text = "CAST(NULL AS DOUBLE) AS text_score, 0 AS matches";
        if (!needles.patterns().isEmpty()) {
            totals.add(eachNeedle(
                    ", ",
                    i -> "sum(CASE WHEN tf%1$s > 0 THEN 1 ELSE 0 END) OVER (PARTITION BY pool) AS df%1$s"
                            .formatted(i)));
            String norm = "%s * (%s + %s * length / mean_length)".formatted(Bm25.K1, 1 - Bm25.B, Bm25.B);
            text = "%s AS text_score, %s AS matches"
                    .formatted(
                            eachNeedle(
                                    " + ",
                                    i -> "ln((size + 1) / (df%1$s + 0.5)) * tf%1$s / (tf%1$s + %2$s)"
                                            .formatted(i, norm)),
                            eachNeedle(" + ", i -> "CASE WHEN tf%s > 0 THEN %s ELSE 0 END".formatted(i, 1L << i)));
        }
        return "SELECT *, " + text + " FROM (SELECT *, " + totals + " FROM (" + scored + "))";
    }

    private String eachNeedle(String separator, IntFunction<String> expression) {
        return IntStream.range(0, needles.patterns().size())
                .mapToObj(expression)
                .collect(Collectors.joining(separator));
    }
}
