package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.HttpFailure;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Finds, creates and describes databases and their indexes. */
final class Catalog {
    private static final int CREATE_ATTEMPTS = 3;

    private final Api api;

    Catalog(Api api) {
        this.api = api;
    }

    Mono<Database> byId(String id) {
        return api.json(api.get("db_get", "/v1/databases/%s", id))
                .map(found -> new Database(id, Api.text(found, "default_connection_id")));
    }

    /** The one database of this exact name, which is created if there is none and that is allowed. */
    Mono<Database> byName(String name) {
        return byName(name, CREATE_ATTEMPTS);
    }

    private Mono<Database> byName(String name, int attempts) {
        return pages("databases", "db_list", "/v1/databases?limit=100&search=%s", name)
                .filter(entry -> entry.path("name").asString("").equalsIgnoreCase(name))
                .collectList()
                .flatMap(alike -> {
                    List<String> ids = alike.stream()
                            .filter(entry -> entry.path("name").asString("").equals(name))
                            .sorted(Comparator.comparing(Catalog::createdAt)
                                    .thenComparing(entry -> Api.text(entry, "id")))
                            .map(entry -> Api.text(entry, "id"))
                            .distinct()
                            .toList();
                    if (!ids.isEmpty()) {
                        return ids.size() == 1 ? byId(ids.get(0)) : settle(ids);
                    }
                    RefusedException.require(!api.settings().readOnly(), "Hotdata has no database of this name");
                    if (attempts == 0) {
                        return Mono.error(new UnavailableException("Hotdata did not create the database"));
                    }
                    return create(name, alike.isEmpty()).then(Mono.defer(() -> byName(name, attempts - 1)));
                });
    }

    private static Instant createdAt(JsonNode entry) {
        return entry.hasNonNull("created_at")
                ? OffsetDateTime.parse(Api.text(entry, "created_at")).toInstant()
                : Instant.MIN;
    }

    /**
     * Names are not unique, so a create is never repeated blindly: the next listing shows what came of it.
     *
     * @param onlyIfAbsent asks the service to settle a race. It ignores case, and an older one ignores the wish.
     */
    private Mono<Void> create(String name, boolean onlyIfAbsent) {
        List<?> tables = Table.ALL.stream()
                .map(table -> Map.of("name", table.name(), "key", List.of("id")))
                .toList();
        Map<String, ?> body = Map.of(
                "name",
                name,
                "if_not_exists",
                onlyIfAbsent,
                "schemas",
                List.of(Map.of("name", "public", "tables", tables)));
        return api.sendAtMostOnce(api.post("db_create", body, "/v1/databases"))
                .then()
                .onErrorComplete(error -> error instanceof HttpFailure failure
                        && (!Failures.isHarmless(failure) || failure.code().equals("CONFLICT")));
    }

    /**
     * Chooses among databases of one name, oldest first, as every racing process will: the one that is in use, or else
     * the oldest. The others are ours and empty, and are deleted because Python refuses a name that is not unique.
     */
    private Mono<Database> settle(List<String> ids) {
        return Flux.fromIterable(ids)
                .flatMapSequential(id -> byId(id).zipWhen(this::layout).onErrorComplete(Failures.status(404)))
                .collectList()
                .flatMap(found -> {
                    var used = found.stream()
                            .filter(one -> !one.getT2().isUntouched())
                            .toList();
                    RefusedException.require(
                            used.size() <= 1, "Hotdata has several databases of this name; open one by its id");
                    Database chosen = (used.isEmpty() ? found : used)
                            .stream()
                                    .findFirst()
                                    .orElseThrow(
                                            () -> new UnavailableException("The Hotdata database was just deleted"))
                                    .getT1();
                    return Flux.fromIterable(found)
                            .map(one -> one.getT1().id())
                            .filter(id ->
                                    !id.equals(chosen.id()) && !api.settings().readOnly())
                            .flatMap(id -> api.send(api.delete("db_delete", "/v1/databases/%s", id))
                                    .onErrorComplete(Failures.status(404).or(Failures.status(403))))
                            .then(Mono.just(chosen));
                });
    }

    Mono<Layout> layout(Database database) {
        String path = "/v1/information_schema?connection_id=%s&schema=public&include_columns=true&limit=100";
        return pages("tables", "info_schema", path, database.connection())
                .collectMap(
                        table -> Api.text(table, "table"),
                        table -> table.path("columns")
                                .valueStream()
                                .map(column -> Api.text(column, "name"))
                                .collect(Collectors.toSet()))
                .map(Layout::new);
    }

    /** Those of the indexes that the database lacks. */
    Mono<List<Index>> missing(Database database, Collection<Index> indexes) {
        return Flux.fromIterable(indexes.stream()
                        .collect(Collectors.groupingBy(Index::table))
                        .entrySet())
                .flatMap(wanted -> api.json(api.get(
                                "index_list",
                                indexPath(),
                                database.connection(),
                                wanted.getKey().name()))
                        .flatMapIterable(answer -> wanted.getValue().stream()
                                .filter(index -> Api.array(answer, "indexes")
                                        .valueStream()
                                        .noneMatch(index::matches))
                                .toList()))
                .collectSortedList(Comparator.comparing(Index::name));
    }

    /** Builds an index. A repeat of a request that did arrive is a conflict, so the caller lists to confirm. */
    Mono<Void> build(Database database, Index index) {
        Api.Call call = api.post(
                "index_create",
                index.definition(),
                indexPath(),
                database.connection(),
                index.table().name());
        return api.send(call)
                .flatMap(api::awaitJob)
                .retryWhen(Failures.JobFailed.AGAIN)
                .onErrorComplete(error -> Failures.status(409).test(error) && !Failures.isBusy(error));
    }

    private static String indexPath() {
        return "/v1/connections/%s/tables/public/%s/indexes";
    }

    private Flux<JsonNode> pages(String field, String kind, String path, String value) {
        return api.json(api.get(kind, path, value))
                .expand(page -> page.path("has_more").asBoolean(false)
                        ? api.json(api.get(kind, path + "&cursor=%s", value, Api.text(page, "next_cursor")))
                        : Mono.empty())
                .concatMapIterable(page -> Api.array(page, field));
    }
}
