package dev.hotmemory.jmh;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Batching;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** A backend that finds nothing and keeps nothing, with the embedded one's write settings. */
final class NoBackend implements Backend {
    @Override
    public Batching batching() {
        return EmbeddedBackend.inMemory().batching();
    }

    @Override
    public Mono<Void> open(Opening opening) {
        return Mono.empty();
    }

    @Override
    public Mono<Snapshot> read(Lookup lookup) {
        return Mono.just(new Snapshot(List.of(), List.of()));
    }

    @Override
    public Mono<Committed> commit(Commit commit) {
        return Mono.just(new Committed.Applied(0));
    }

    @Override
    public Flux<Row> scan(Scan scan) {
        return Flux.empty();
    }

    @Override
    public Flux<State> states(Scope within, String namePrefix) {
        return Flux.empty();
    }

    @Override
    public Flux<Count> count(List<Scope> scopes, Instant now) {
        return Flux.empty();
    }

    @Override
    public Mono<Found> search(Search search) {
        return Mono.just(new Found(Pool.EMPTY, Pool.EMPTY, List.of()));
    }

    @Override
    public Mono<Void> close() {
        return Mono.empty();
    }
}
