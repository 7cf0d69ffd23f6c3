package dev.hotmemory.testing;

import dev.hotmemory.backend.Answer;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Batching;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Records the calls that reach a backend, and lets a test delay or fail them. */
public final class SpyBackend implements Backend {
    /** The names of the methods that were subscribed to, in order. */
    public final Queue<String> calls = new ConcurrentLinkedQueue<>();

    public final Queue<Commit> commits = new ConcurrentLinkedQueue<>();

    private final Backend backend;
    private final AtomicReference<UnaryOperator<Commit>> partial = new AtomicReference<>();
    private volatile Function<String, Mono<?>> before = method -> Mono.empty();

    public SpyBackend(Backend backend) {
        this.backend = backend;
    }

    /** Has each call wait for, or fail with, what this returns for its method's name. */
    public void before(Function<String, Mono<?>> step) {
        before = step;
    }

    /** Has the next commit land only in part, and end with an unknown outcome. */
    public void landOnce(UnaryOperator<Commit> part) {
        partial.set(part);
    }

    public long count(String method) {
        return calls.stream().filter(method::equals).count();
    }

    private Mono<Void> enter(String method) {
        return Mono.defer(() -> {
            calls.add(method);
            return before.apply(method).then();
        });
    }

    @Override
    public Batching batching() {
        return backend.batching();
    }

    @Override
    public boolean isReadOnly() {
        return backend.isReadOnly();
    }

    @Override
    public boolean isExclusive() {
        return backend.isExclusive();
    }

    @Override
    public Mono<Void> open(Opening opening) {
        return enter("open").then(backend.open(opening));
    }

    @Override
    public Mono<Snapshot> read(Lookup lookup) {
        return enter("read").then(backend.read(lookup));
    }

    @Override
    public Mono<Committed> commit(Commit commit) {
        UnaryOperator<Commit> part = partial.getAndSet(null);
        if (part != null) {
            return backend.commit(part.apply(commit))
                    .then(Mono.error(new OutcomeUnknownException("Landed in part", null)));
        }
        return Mono.fromRunnable(() -> commits.add(commit))
                .then(enter("commit"))
                .then(backend.commit(commit));
    }

    @Override
    public Flux<Row> scan(Scan scan) {
        return enter("scan").thenMany(backend.scan(scan));
    }

    @Override
    public Flux<State> states(Scope within, String namePrefix) {
        return enter("states").thenMany(backend.states(within, namePrefix));
    }

    @Override
    public Flux<Count> count(List<Scope> scopes, Instant now) {
        return enter("count").thenMany(backend.count(scopes, now));
    }

    @Override
    public Mono<Found> search(Search search) {
        return enter("search").then(backend.search(search));
    }

    @Override
    public Mono<Answer> answer(Search search) {
        return backend.answer(search).delayUntil(answer -> enter("answer"));
    }

    @Override
    public Mono<Void> compact() {
        return enter("compact").then(backend.compact());
    }

    @Override
    public Mono<Void> close() {
        return enter("close").then(backend.close());
    }
}
