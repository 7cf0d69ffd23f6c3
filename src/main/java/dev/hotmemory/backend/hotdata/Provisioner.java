package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Opens one database, and first does whatever it still lacks. Every step can be repeated, none replaces a table, and all
 * but the first run under the lease, so an interrupted or racing provision harms no record.
 */
final class Provisioner {
    private static final String SEED = "seed";
    private static final int ROWS_RESIZED_AT_ONCE = 2000;

    /** How long a read-only memory goes on believing that no writer has added our tables. */
    private static final Duration ABSENCE_KEPT_FOR = Duration.ofSeconds(10);

    /** An open database; without a committer if it is read-only. */
    record Session(Reader reader, @Nullable Committer committer) {}

    private final Api api;
    private final Catalog catalog;
    private final Database database;
    private final Queries queries;
    private final TableWriter writer;
    private final @Nullable EmbeddingSpace wanted;

    private Provisioner(Api api, Database database, @Nullable EmbeddingSpace wanted) {
        this.api = api;
        this.catalog = new Catalog(api);
        this.database = database;
        this.queries = new Queries(api, database);
        this.writer = new TableWriter(api, database, queries);
        this.wanted = wanted;
    }

    static Mono<Session> open(Api api, @Nullable EmbeddingSpace wanted) {
        String name = api.settings().name();
        var catalog = new Catalog(api);
        return (name == null ? catalog.byId(requireNonNull(api.settings().id())) : catalog.byName(name))
                .flatMap(database -> new Provisioner(api, database, wanted).open());
    }

    /** What a look at the database found. It has a model once it is provisioned. */
    private record Inspection(Layout layout, Optional<EmbeddingSpace> model, List<Index> missing) {}

    private Mono<Session> open() {
        return inspect().flatMap(found -> api.settings().readOnly() ? Mono.just(forReading(found)) : forWriting(found));
    }

    /** Refuses a database that cannot be ours, before anything is written to it. */
    private Mono<Inspection> inspect() {
        return catalog.layout(database).flatMap(layout -> {
            Layout.requireNo(layout.faults(false));
            Mono<Optional<EmbeddingSpace>> meta =
                    layout.isLoaded(Table.META) ? queries.list(Meta.SQL).map(Meta::of) : Mono.just(Optional.empty());
            return Mono.zip(meta, catalog.missing(database, api.settings().indexes()), (model, missing) -> {
                model.ifPresent(stored -> {
                    Layout.requireNo(Stream.concat(
                                    layout.faults(true).stream(),
                                    missing.stream().map(index -> "the index " + index.name() + " is missing"))
                            .toList());
                    if (wanted != null && !stored.equals(Meta.NO_MODEL)) {
                        wanted.requireSameAs(stored);
                    }
                });
                return new Inspection(layout, model, missing);
            });
        });
    }

    private Session forReading(Inspection found) {
        RefusedException.require(found.model().isPresent(), "The Hotdata database is not provisioned yet");
        Mono<Boolean> hasStates = Mono.just(true);
        if (!found.layout().isLoaded(Table.STATE)) {
            long opened = System.nanoTime();
            Mono<Boolean> look = catalog.layout(database)
                    .map(layout -> layout.isLoaded(Table.STATE))
                    .cache(
                            there -> there ? Duration.ofDays(1) : ABSENCE_KEPT_FOR,
                            error -> Duration.ZERO,
                            () -> Duration.ZERO);
            hasStates =
                    Mono.defer(() -> System.nanoTime() - opened < ABSENCE_KEPT_FOR.toNanos() ? Mono.just(false) : look);
        }
        return new Session(new Reader(queries, hasStates), null);
    }

    private Mono<Session> forWriting(Inspection found) {
        return addOwnTables(found.layout())
                .then(Claims.open(queries, writer))
                .map(claims -> new Committer(api, queries, writer, new Lease(claims, api.settings())))
                .delayUntil(committer -> isReady(found)
                        ? Mono.empty()
                        : committer
                                .exclusively(landing -> inspect().flatMap(now -> complete(now, landing)))
                                .onErrorResume(error -> committer.close().then(Mono.error(asNotOpened(error)))))
                .map(committer -> new Session(new Reader(queries, Mono.just(true)), committer));
    }

    /** Half a provision is no half-written record: the next open goes on from there. */
    private static Throwable asNotOpened(Throwable error) {
        return error instanceof OutcomeUnknownException
                ? new UnavailableException("Provisioning stopped, and the next open resumes it", error.getCause())
                : error;
    }

    private boolean isReady(Inspection found) {
        return found.model()
                .filter(stored -> wanted == null || wanted.equals(stored))
                .isPresent();
    }

    /** A first load gives a table its columns. These rows mean nothing, so a race may add them twice. */
    private Mono<Void> addOwnTables(Layout layout) {
        return Flux.just(
                        Write.of(Table.STATE, Write.Mode.APPEND, List.of(SEED, 0L, SEED)),
                        Write.of(Table.LEASE, Write.Mode.APPEND, List.of(SEED, 0L, 0L)))
                .filter(seed -> !layout.isLoaded(seed.table()))
                .flatMap(writer::land)
                .then();
    }

    private Mono<Void> complete(Inspection found, Landing landing) {
        if (isReady(found)) {
            return Mono.empty();
        }
        EmbeddingSpace space = requireNonNullElse(wanted, Meta.NO_MODEL);
        Mono<Void> tables = found.model().isPresent() ? resize(space, landing) : provision(found, space, landing);
        return tables.then(landing.land(Meta.row(space, modeFor(Table.META, found))));
    }

    private static Write.Mode modeFor(Table table, Inspection found) {
        return found.layout().isLoaded(table) ? Write.Mode.UPSERT : Write.Mode.APPEND;
    }

    /** An index cannot be built on an empty table, so each has a seed row meanwhile. */
    private Mono<Void> provision(Inspection found, EmbeddingSpace space, Landing landing) {
        List<Table> tables = List.of(Table.MEMORY, Table.EPISODE, Table.CUE);
        Mono<Void> indexes = Flux.fromIterable(tables)
                .flatMap(table -> Flux.fromIterable(found.missing())
                        .filter(index -> index.table().equals(table))
                        .concatMap(index -> landing.permit().then(catalog.build(database, index))))
                .then(catalog.missing(database, found.missing()))
                .flatMap(still -> still.isEmpty()
                        ? Mono.empty()
                        : Mono.error(new UnavailableException(
                                "Hotdata did not build " + still.get(0).name())));
        return landing.land(tables.stream()
                        .map(table -> Write.of(table, modeFor(table, found), seed(table, space)))
                        .toList())
                .then(indexes)
                .then(landing.land(tables.stream()
                        .map(table -> Write.delete(table, List.of(SEED)))
                        .toList()));
    }

    private static List<?> seed(Table table, EmbeddingSpace space) {
        float[] ones = new float[space.dimensions()];
        Arrays.fill(ones, 1);
        Map<String, Object> values =
                Map.of("id", SEED, "content", SEED, "content_embedding", ones, "cues_embedding", ones);
        return table.columnNames().stream().map(values::get).toList();
    }

    /** Gives the rows that were written without a model zeros of the new model's size, which Python needs. */
    private Mono<Void> resize(EmbeddingSpace space, Landing landing) {
        float[] zeros = new float[space.dimensions()];
        return Flux.just(Table.MEMORY, Table.EPISODE, Table.CUE)
                .concatMap(table -> {
                    boolean cue = table.equals(Table.CUE);
                    String sql = "SELECT %s FROM %s r WHERE array_length(%s) <> %s LIMIT %s"
                            .formatted(
                                    cue ? "id" : Rows.columnsOf("r"),
                                    table,
                                    cue ? "cues_embedding" : "content_embedding",
                                    zeros.length,
                                    ROWS_RESIZED_AT_ONCE);
                    Mono<List<List<?>>> page = queries.list(sql)
                            .map(rows -> rows.stream()
                                    .<List<?>>map(row ->
                                            cue ? List.of(row.text("id"), zeros) : Rows.of(Rows.record(row), zeros))
                                    .toList())
                            .filter(rows -> !rows.isEmpty())
                            .delayUntil(rows -> landing.land(new Write(table, Write.Mode.UPSERT, rows)));
                    return page.expand(done -> page).then();
                })
                .then();
    }
}
