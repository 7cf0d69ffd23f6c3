package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.value.Scope;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.Exceptions;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Makes commits conditional on a service that has no conditional write. The lease keeps other processes out, and a gate
 * orders this process's commits on the same slots. A snapshot that neither could have disturbed is trusted; for any
 * other, the commit reads its slots again.
 */
final class Committer {
    private static final int REMEMBERED_COMMITS = 64;
    private static final int IDS_IN_A_DELETE = 100_000;

    /** A read under the lease, before which {@code finished} commits had finished. */
    private record Basis(Tenure tenure, long finished, Inventory inventory, AtomicBoolean planning) {}

    private record Sighted(List<Cells> rows, Claims.Sight sight, long finished) {}

    private final Api api;
    private final Queries queries;
    private final TableWriter writer;
    private final Reader reader;
    private final Lease lease;
    private final Gate<Footprint> gate = new Gate<>(Footprint::clashes);

    // Guarded by this.
    private final Deque<Footprint> newestFirst = new ArrayDeque<>();
    private long finished;

    Committer(Api api, Queries queries, TableWriter writer, Lease lease) {
        this.api = api;
        this.queries = queries;
        this.writer = writer;
        this.reader = new Reader(queries, Mono.just(true));
        this.lease = lease;
    }

    Mono<Snapshot> read(Lookup lookup) {
        return lease.use(null, tenure -> read(lookup, tenure).doOnNext(snapshot -> tenure.addPlans(1)));
    }

    /** The claims come with the first slice, and the others follow once the lease is known to be held. */
    private Mono<Snapshot> read(Lookup lookup, Tenure tenure) {
        List<Lookup> slices = LookupSql.slices(lookup);
        Mono<Sighted> first = Mono.defer(() -> {
            Claims.Moment sent = Claims.Moment.now();
            long before = finished();
            return reader.rows(slices.subList(0, 1), List.of(Meta.SQL, Claims.SQL))
                    .map(rows -> new Sighted(rows, lease.claims().sight(rows, sent), before));
        });
        return tenure.read(first, Sighted::sight)
                .flatMap(sighted -> reader.rows(slices.subList(1, slices.size()), List.of())
                        .map(rest -> {
                            List<Cells> rows = Stream.concat(sighted.rows().stream(), rest.stream())
                                    .toList();
                            Snapshot found = Reader.snapshot(rows, null);
                            var inventory = new Inventory(lookup, found, rows);
                            var basis = new Basis(tenure, sighted.finished(), inventory, new AtomicBoolean(true));
                            return new Snapshot(found.rows(), found.states(), basis);
                        }));
    }

    Mono<Committed> commit(Commit commit) {
        Footprint footprint = Footprint.of(commit);
        Basis basis = commit.basis() instanceof Basis ours ? ours : null;
        return inTurn(footprint, basis == null ? null : basis.tenure(), landing -> {
            if (basis != null && basis.planning().getAndSet(false)) {
                basis.tenure().addPlans(-1);
            }
            return inventory(footprint, basis, landing.tenure()).flatMap(inventory -> {
                Set<Slot> lost = inventory.lost(commit);
                return lost.isEmpty() ? apply(commit, inventory, landing) : Mono.just(new Committed.Conflict(lost));
            });
        });
    }

    private Mono<Inventory> inventory(Footprint footprint, @Nullable Basis basis, Tenure tenure) {
        if (basis != null
                && basis.tenure().equals(tenure)
                && basis.inventory().covers(footprint.slots())
                && isUndisturbed(footprint, basis.finished())) {
            return Mono.just(basis.inventory());
        }
        return read(footprint.lookup(), tenure).map(again -> ((Basis) requireNonNull(again.basis())).inventory());
    }

    private Mono<Committed> apply(Commit commit, Inventory inventory, Landing landing) {
        List<List<Write>> stages = WriteOrder.of(commit, inventory);
        return erase(commit.erasures(), landing)
                .flatMap(erased -> Flux.fromIterable(stages)
                        .concatMap(landing::land)
                        .then(Mono.just(new Committed.Applied(erased))));
    }

    /** State entries go before the records that they vouch for. */
    private Mono<Long> erase(List<Scope> scopes, Landing landing) {
        if (scopes.isEmpty()) {
            return Mono.just(0L);
        }
        Function<Table, Mono<Long>> erase = table -> deleteWhere(table, Conditions.below("id", scopes), landing);
        return Mono.zipDelayError(erase.apply(Table.CUE), erase.apply(Table.STATE))
                .then(Mono.zipDelayError(erase.apply(Table.MEMORY), erase.apply(Table.EPISODE)))
                .map(erased -> erased.getT1() + erased.getT2())
                .onErrorMap(error -> Exceptions.unwrapMultiple(error).get(0));
    }

    private Mono<Long> deleteWhere(Table table, String condition, Landing landing) {
        String sql = "SELECT DISTINCT id FROM " + table + " WHERE " + condition + " LIMIT " + IDS_IN_A_DELETE;
        Mono<Integer> page = queries.list(sql)
                .map(rows -> rows.stream().map(row -> row.text("id")).toList())
                .delayUntil(ids -> ids.isEmpty() ? Mono.empty() : landing.land(Write.delete(table, ids)))
                .map(List::size);
        return page.expand(count -> count < IDS_IN_A_DELETE ? Mono.empty() : page)
                .reduce(0L, Long::sum);
    }

    /** Deletes what failed writes left and nobody retried: cue rows without a record, and entries marked as deleted. */
    Mono<Void> compact() {
        String ids = Sql.unionAll(Table.RECORDS, table -> "SELECT id FROM " + table + " WHERE array_length(cues) > 0");
        Map<Table, String> litter =
                Map.of(Table.CUE, "id NOT IN (" + ids + ")", Table.STATE, "version = 0 AND id <> 'seed'");
        String any = Sql.unionAll(
                litter.entrySet(), kind -> "SELECT id FROM " + kind.getKey() + " WHERE " + kind.getValue());
        return queries.list(any + " LIMIT 1")
                .filter(found -> !found.isEmpty())
                .flatMap(found -> exclusively(landing -> Flux.fromIterable(litter.entrySet())
                        .concatMap(kind -> deleteWhere(kind.getKey(), kind.getValue(), landing))
                        .then()));
    }

    /** Runs work while nothing else writes, here or in another process. */
    <T> Mono<T> exclusively(Function<Landing, Mono<T>> work) {
        return inTurn(
                Footprint.EVERYTHING,
                null,
                landing -> landing.tenure()
                        .read(lease.claims().look(), sight -> sight)
                        .flatMap(held -> work.apply(landing)));
    }

    private <T> Mono<T> inTurn(Footprint footprint, @Nullable Tenure earlier, Function<Landing, Mono<T>> work) {
        return Mono.using(
                () -> new Hold(footprint),
                hold -> hold.pass.turn().then(lease.use(earlier, tenure -> {
                    Landing landing = hold.start(tenure);
                    return landing.conclude(Mono.defer(() -> work.apply(landing)));
                })),
                Hold::finish);
    }

    /** A commit's hold on its slots and on the lease, which lasts as long as one of its writes may still land. */
    private final class Hold {
        private final Footprint footprint;
        private final Gate<Footprint>.Pass pass;
        private @Nullable Landing landing;
        private boolean done;

        Hold(Footprint footprint) {
            this.footprint = footprint;
            this.pass = gate.enter(footprint);
        }

        synchronized Landing start(Tenure tenure) {
            if (!done) { // Otherwise it was cancelled just now, and will send nothing.
                tenure.retain();
            }
            landing = new Landing(api, writer, tenure);
            return landing;
        }

        private synchronized @Nullable Landing stop() {
            done = true;
            return landing;
        }

        void finish() {
            Landing started = stop();
            if (started == null) {
                pass.leave();
            } else if (started.mayStillChange()) {
                Mono.delay(api.settings().lease().margin()).subscribe(tick -> leave(started));
            } else {
                leave(started);
            }
        }

        private void leave(Landing started) {
            if (started.mayHaveChanged()) {
                record(footprint);
            }
            pass.leave();
            started.tenure().leave();
        }
    }

    private synchronized long finished() {
        return finished;
    }

    private synchronized void record(Footprint footprint) {
        finished++;
        newestFirst.addFirst(footprint);
        if (newestFirst.size() > REMEMBERED_COMMITS) {
            newestFirst.removeLast();
        }
    }

    private synchronized boolean isUndisturbed(Footprint footprint, long finishedBefore) {
        long since = finished - finishedBefore;
        return since <= newestFirst.size()
                && newestFirst.stream().limit(since).noneMatch(other -> other.disturbs(footprint));
    }

    Mono<Void> close() {
        return lease.close();
    }
}
