package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.http.Response;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Lands a {@link Write} by the cheapest way that suits it: a guarded INSERT or an inline load, which are one request
 * each, or an upload of Parquet and a load, which are four. Writes to one table take turns, as the service would refuse
 * the second.
 */
final class TableWriter {
    /** SQL costs about 4 s per MB, and an upload about 1.6 s more than an INSERT. */
    private static final int MAX_INSERT_BYTES = 128 << 10;

    private static final int MAX_INLINE_BYTES = 256 << 10;
    private static final Duration INSERT_OFF_FOR = Duration.ofMinutes(10);
    private static final int SETTLING_LOOKS = 10;

    /** Not the shared elastic scheduler, which callers that block on us may have filled. */
    private static final Scheduler ENCODER = Schedulers.newBoundedElastic(
            Schedulers.DEFAULT_POOL_SIZE, Integer.MAX_VALUE, "hotmemory-parquet", 60, true);

    private final Api api;
    private final Database database;
    private final Queries queries;
    private final Uploads uploads;
    private final Gate<Table> tables = new Gate<>(Table::equals);
    private final Mono<String> owner = Mono.fromSupplier(() -> UUID.randomUUID().toString())
            .subscribeOn(ENCODER)
            .cache();
    private final AtomicLong serial = new AtomicLong();
    private volatile long insertOffUntil = System.nanoTime();

    TableWriter(Api api, Database database, Queries queries) {
        this.api = api;
        this.database = database;
        this.queries = queries;
        this.uploads = new Uploads(api);
    }

    /** A random name for this writer. */
    Mono<String> owner() {
        return owner;
    }

    /** Lands a write that needs no lease. */
    Mono<Void> land(Write write) {
        return lander(write, Mono.empty());
    }

    /**
     * Lands the write when subscribed. After a failure it may be subscribed again, and then sends the same upload or
     * idempotency key, so the service applies it once.
     *
     * @param permit is awaited before each request that may change the table
     */
    Mono<Void> lander(Write write, Mono<Void> permit) {
        Mono<Void> load = Mono.defer(() -> source(write))
                .cacheInvalidateIf(source -> false)
                .flatMap(source -> tables.run(write.table(), load(write, source, permit)));
        return Mono.defer(() -> suitsInsert(write) ? insertOr(load, write, permit) : load)
                .doOnSuccess(done -> write.landed());
    }

    private boolean suitsInsert(Write write) {
        return (write.mode() == Write.Mode.INSERT || write.mode() == Write.Mode.REPEATABLE_INSERT)
                && System.nanoTime() - insertOffUntil >= 0
                && !write.mayHaveLanded()
                && write.textBytes() <= MAX_INSERT_BYTES;
    }

    private Mono<Void> insertOr(Mono<Void> load, Write write, Mono<Void> permit) {
        Api.Call call = queries.call("insert", Sql.guardedInsert(write.table(), write.rows()));
        Mono<Response> sent = api.retryingUnbegun(left -> permit.then(write.attempt(api.once(call, left))));
        return tables.run(write.table(), sent)
                .flatMapMany(queries::rows)
                .doOnNext(answer -> requireAllAdded(write, answer))
                .then()
                .onErrorResume(error -> error instanceof HttpFailure && !Failures.isBusy(error), error -> {
                    if (Failures.status(400)
                            .or(Failures.status(403))
                            .or(Failures.status(501))
                            .test(error)) {
                        insertOffUntil = System.nanoTime() + INSERT_OFF_FOR.toNanos();
                    }
                    boolean couldDouble = write.mayStillLand() && write.mode() == Write.Mode.INSERT;
                    return couldDouble ? appears(write).flatMap(there -> there ? Mono.empty() : load) : load;
                });
    }

    private static void requireAllAdded(Write write, Cells answer) {
        if (answer.values().path(0).asLong(write.rows().size()) != write.rows().size()) {
            write.ended();
            throw new UnavailableException("A writer that takes no lease wrote the same key");
        }
    }

    /** An INSERT has no receipt, and one that is still running could add its rows after ours. So wait it out. */
    private Mono<Boolean> appears(Write write) {
        Duration margin = api.settings().lease().margin();
        long end = System.nanoTime() + margin.toNanos();
        Mono<Boolean> there = queries.list(Sql.storedIds(write.table(), write.rows()))
                .map(ids -> ids.size() >= write.rows().size());
        return there.expand(found -> found || System.nanoTime() - end >= 0
                        ? Mono.empty()
                        : Mono.delay(margin.dividedBy(SETTLING_LOOKS)).then(there))
                .last()
                .doOnNext(found -> write.ended());
    }

    /** The fields of a load that name its rows. */
    private Mono<Map<String, Object>> source(Write write) {
        boolean flat = write.columns().stream()
                .allMatch(column -> column.type() == Column.Type.TEXT || column.type() == Column.Type.LONG);
        if (flat && write.textBytes() <= MAX_INLINE_BYTES) {
            return owner.map(name -> inline(write, name + "-" + serial.incrementAndGet()));
        }
        return Mono.fromSupplier(() -> Parquet.encode(write.columns(), write.rows()))
                .subscribeOn(ENCODER)
                .flatMap(uploads::upload)
                .map(id -> Map.of("upload_id", id, "format", "parquet"));
    }

    private static Map<String, Object> inline(Write write, String idempotencyKey) {
        Map<String, String> types = new LinkedHashMap<>();
        write.columns().forEach(c -> types.put(c.name(), c.type() == Column.Type.LONG ? "BIGINT" : "VARCHAR"));
        var csv = new StringJoiner("\n", "", "\n").add(String.join(",", types.keySet()));
        for (List<?> row : write.rows()) {
            csv.add(row.stream()
                    .map(cell -> cell instanceof String text ? '"' + text.replace("\"", "\"\"") + '"' : cell.toString())
                    .collect(Collectors.joining(",")));
        }
        return Map.of("data", csv.toString(), "columns", types, "format", "csv", "idempotency_key", idempotencyKey);
    }

    private Mono<Void> load(Write write, Map<String, Object> source, Mono<Void> permit) {
        var body = new HashMap<>(source);
        String mode = switch (write.mode()) {
            case APPEND -> "append";
            case DELETE -> "delete";
            case INSERT, REPEATABLE_INSERT, UPSERT -> "upsert";
        };
        // As a job, a slow load survives a dropped connection.
        body.putAll(Map.of("mode", mode, "key", List.of("id"), "async", true, "async_after_ms", 10_000));
        String path = "/v1/connections/%s/schemas/public/tables/%s/loads";
        Api.Call call = api.post(
                "load", body, path, database.connection(), write.table().name());
        return api.retrying(
                        left -> permit.then(write.attempt(api.once(call, left))).flatMap(api::awaitJob))
                .doOnError(Failures.JobFailed.class, failed -> write.ended())
                .retryWhen(Failures.JobFailed.AGAIN);
    }
}
