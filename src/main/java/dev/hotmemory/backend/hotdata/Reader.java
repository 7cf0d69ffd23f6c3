package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Answer;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Pages;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The reads that need no lease. */
final class Reader {
    private static final int QUERIES_AT_ONCE = 4;
    private static final int PAGE = 2000;
    private static final int PAGE_WITH_VECTORS = 400;

    private final Queries queries;
    private final Mono<Boolean> hasStates;

    /** A database that only Python has written lacks the table of state entries. */
    Reader(Queries queries, Mono<Boolean> hasStates) {
        this.queries = queries;
        this.hasStates = hasStates;
    }

    Mono<Snapshot> read(Lookup lookup) {
        return rows(LookupSql.slices(lookup), List.of()).map(rows -> snapshot(rows, null));
    }

    /** Runs the slices of a lookup, each with the {@code more} parts. */
    Mono<List<Cells>> rows(List<Lookup> slices, List<String> more) {
        return Flux.fromIterable(slices)
                .flatMap(
                        slice -> asksStates(slice.states())
                                .flatMap(states -> Mono.justOrEmpty(LookupSql.of(slice, states, more)))
                                .flatMap(queries::list),
                        QUERIES_AT_ONCE)
                .flatMapIterable(rows -> rows)
                .collectList();
    }

    private Mono<Boolean> asksStates(Collection<StateKey> keys) {
        return keys.isEmpty() ? Mono.just(false) : hasStates;
    }

    static Snapshot snapshot(List<Cells> rows, @Nullable Object basis) {
        return new Snapshot(LookupSql.rowsOf("record", rows).map(Rows::row).toList(), states(rows), basis);
    }

    private static List<State> states(List<Cells> rows) {
        return LookupSql.rowsOf("state", rows).map(Rows::state).toList();
    }

    Mono<Found> search(Search search) {
        var sql = new SearchSql(search);
        return asksStates(search.states())
                .flatMap(states -> queries.list(sql.candidates(states)))
                .map(rows -> new Found(
                        Pools.of(search, sql.needles(), SearchSql.rowsOf(Table.MEMORY, rows)),
                        Pools.of(search, sql.needles(), SearchSql.rowsOf(Table.EPISODE, rows)),
                        states(rows)));
    }

    Mono<Answer> answer(Search search) {
        if (!SearchSql.ranksInEngine(search)) {
            return Mono.empty();
        }
        return asksStates(search.states())
                .flatMap(states -> queries.list(new SearchSql(search).answer(states)))
                .map(rows -> new Answer(Pools.ranked(search, rows), states(rows)));
    }

    Flux<Row> scan(Scan scan) {
        int size = (int) Math.min(scan.limit(), scan.vectors() ? PAGE_WITH_VECTORS : PAGE);
        Function<Optional<Row>, Mono<List<Row>>> page = last -> queries.list(scanSql(scan, last.map(Row::record), size))
                .map(rows -> rows.stream().map(Rows::row).toList());
        Flux<Row> rows = size == scan.limit()
                ? Mono.defer(() -> page.apply(Optional.empty())).flatMapIterable(all -> all)
                : Pages.of(size, page);
        return rows.take(scan.limit());
    }

    private static String scanSql(Scan scan, Optional<MemoryRecord> last, int size) {
        boolean newestFirst = scan.rows() == Scan.Rows.LISTED;
        var where =
                new StringJoiner(" AND ").add(Conditions.within(scan.scopes())).add(Conditions.matching(scan.filter()));
        if (scan.rows() != Scan.Rows.EVERY) {
            where.add(newestFirst ? Conditions.listed(scan.now()) : Conditions.CURRENT);
        }
        if (scan.forgetBefore() != null) {
            where.add("forget_after < " + Sql.time(scan.forgetBefore()));
        }
        last.ifPresent(record -> where.add(newestFirst ? olderThan(record) : after(record)));
        String all = Sql.unionAll(Table.matching(scan.filter()), table -> "SELECT * FROM " + table);
        String order = newestFirst ? "r.created_at DESC, r.id" : "r.namespace, r.key, r.revision";
        return "SELECT %s FROM (SELECT * FROM (%s) r WHERE %s ORDER BY %s LIMIT %s) r%s ORDER BY %s"
                .formatted(
                        Rows.rowColumns(scan.vectors()), all, where, order, size, Rows.cueJoin(scan.vectors()), order);
    }

    private static String olderThan(MemoryRecord last) {
        return "(created_at < %1$s OR (created_at = %1$s AND id > %2$s))"
                .formatted(Sql.time(last.createdAt()), Sql.text(last.id().toString()));
    }

    private static String after(MemoryRecord last) {
        return "(namespace > %1$s OR (namespace = %1$s AND (key > %2$s OR (key = %2$s AND revision > %3$s))))"
                .formatted(Sql.text(last.scope().path()), Sql.text(last.id().storedKey()), last.revision());
    }

    Flux<State> states(@Nullable Scope within, String namePrefix) {
        String scoped = within == null
                ? "NOT starts_with(id, " + Sql.text(Rows.STATE_SEPARATOR) + ")"
                : Conditions.below("id", List.of(within));
        Flux<State> states = Pages.<State>of(
                PAGE,
                last -> queries.list(
                                "SELECT id, version AS revision, entry AS content FROM %s WHERE version <> 0 AND %s AND strpos(id, %s) > 0 AND id > %s ORDER BY id LIMIT %s"
                                        .formatted(
                                                Table.STATE,
                                                scoped,
                                                Sql.text(Rows.STATE_SEPARATOR + namePrefix),
                                                Sql.text(last.map(state -> Rows.id(state.key()))
                                                        .orElse("")),
                                                PAGE))
                        .map(rows -> rows.stream().map(Rows::state).toList()));
        return hasStates
                .flatMapMany(exists -> exists ? states : Flux.empty())
                .filter(state -> state.key().name().startsWith(namePrefix));
    }

    Flux<Count> count(List<Scope> scopes, Instant now) {
        String all = Sql.unionAll(Table.RECORDS, table -> "SELECT * FROM " + table);
        return queries.list(
                        "SELECT namespace, kind, sum(CASE WHEN %s THEN 1 ELSE 0 END) AS listed, max(created_at) AS last_write FROM (%s) WHERE %s GROUP BY namespace, kind"
                                .formatted(Conditions.listed(now), all, Conditions.within(scopes)))
                .flatMapIterable(rows -> rows)
                .map(row -> new Count(
                        Scope.ofPath(row.text("namespace")),
                        Kind.ofLabel(row.text("kind")),
                        row.number("listed"),
                        requireNonNull(row.time("last_write"))));
    }
}
