package dev.hotmemory.backend.hotdata;

import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.http.Response;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Runs SQL on one database, and follows a deferred or truncated answer to its last row. */
final class Queries {
    private static final int SMALLEST_FIRST_PAGE = 500;
    private static final Set<String> RUN_ENDS = Set.of("succeeded", "failed", "interrupted");

    /** Some rows of a result, and where the rest are. {@code result} is null after the last. */
    private record Page(List<Cells> rows, @Nullable String result, long next, int size) {}

    private final Api api;
    private final Database database;

    Queries(Api api, Database database) {
        this.api = api;
        this.database = database;
    }

    Mono<List<Cells>> list(String sql) {
        return stream(sql).collectList().retryWhen(Failures.JobFailed.AGAIN);
    }

    /** Emits the rows of one snapshot, fetching pages by demand. */
    Flux<Cells> stream(String sql) {
        return Mono.defer(() -> api.send(call("query", sql))).flatMapMany(this::rows);
    }

    Api.Call call(String kind, String sql) {
        return scoped(api.post(kind, Map.of("sql", sql), "/v1/query"));
    }

    Flux<Cells> rows(Response answer) {
        return firstPage(answer)
                .expand(page -> page.result() == null ? Mono.empty() : page(page.result(), page.next(), page.size()))
                .concatMapIterable(Page::rows, 1);
    }

    private Mono<Page> firstPage(Response answer) {
        JsonNode body = Api.object(answer);
        if (answer.status() == 202) {
            Api.Call run = scoped(api.get("query_run", "/v1/query-runs/%s", Api.text(body, "query_run_id")));
            return api.poll(run, last -> RUN_ENDS.contains(Api.status(last)))
                    .flatMap(last -> Api.status(last).equals("succeeded")
                            ? page(Api.text(last.json(), "result_id"), 0, 4 * SMALLEST_FIRST_PAGE)
                            : Mono.error(new Failures.JobFailed("query", Api.status(last))));
        }
        List<Cells> rows = cells(body);
        String rest = body.path("truncated").asBoolean(false) ? Api.text(body, "result_id") : null;
        return Mono.just(new Page(rows, rest, rows.size(), Math.max(rows.size(), SMALLEST_FIRST_PAGE)));
    }

    private Mono<Page> page(String result, long offset, int size) {
        Api.Call call =
                scoped(api.get("result", "/v1/results/%s?offset=%s&limit=%s&format=json", result, offset, size));
        return api.poll(call, answer -> answer.status() != 202)
                .map(answer -> {
                    List<Cells> rows = cells(Api.object(answer));
                    long next = offset + rows.size();
                    boolean more = answer.header("X-Total-Row-Count")
                            .map(total -> next < Long.parseLong(total))
                            .orElse(!rows.isEmpty());
                    if (more && rows.isEmpty()) {
                        throw Failures.malformed("the rest of a result");
                    }
                    return new Page(rows, more ? result : null, next, size);
                })
                .onErrorResume(error -> size > 1 && isTooLarge(error), error -> page(result, offset, size / 2))
                .onErrorMap(Queries::isLost, error -> new Failures.JobFailed("query's result", "lost"));
    }

    private static boolean isTooLarge(Throwable error) {
        return error instanceof HttpFailure failure
                && (failure.status() == 413 || failure.stage() == HttpFailure.Stage.TOO_LARGE);
    }

    private static boolean isLost(Throwable error) {
        return !Failures.isBusy(error)
                && Failures.status(409).or(Failures.status(404)).test(error);
    }

    private static List<Cells> cells(JsonNode body) {
        Map<String, Integer> columns = new HashMap<>();
        body.path("columns").forEach(name -> columns.put(name.asString(), columns.size()));
        return Api.array(body, "rows")
                .valueStream()
                .map(row -> new Cells(columns, row))
                .toList();
    }

    private Api.Call scoped(Api.Call call) {
        return call.withHeader("X-Database-Id", database.id());
    }
}
