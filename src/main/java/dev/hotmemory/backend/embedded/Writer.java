package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.internal.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Consumer;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** The one thread that changes the database. Commits that wait while it syncs share the next transaction and sync. */
final class Writer implements AutoCloseable {
    private static final int MAX_MERGED_ROWS = 4096;

    private record Waiting(Commit commit, List<Encoded> rows, MonoSink<Committed> caller) {}

    private final Storage storage;
    private final Upkeep upkeep;
    private final Consumer<Transaction> onCommit;
    private final Queue<Waiting> waiting = new ConcurrentLinkedQueue<>();
    private final Workers thread = new Workers("embedded-writer", 1, Failures::of);

    /** @param onCommit hears of each durable transaction before its callers do, and does not fail */
    Writer(Storage storage, Upkeep upkeep, Consumer<Transaction> onCommit) {
        this.storage = storage;
        this.upkeep = upkeep;
        this.onCommit = onCommit;
    }

    Mono<Committed> commit(Commit commit) {
        return Mono.create(caller -> {
            waiting.add(new Waiting(commit, Encoded.allOf(commit), caller));
            thread.execute(this::commitWaiting);
        });
    }

    /** Runs other work on the writing connection, in turn with the commits. */
    Mono<Void> run(Consumer<Sql> work) {
        return thread.call(() -> {
                    storage.run(work);
                    return true;
                })
                .then();
    }

    private void commitWaiting() {
        List<Waiting> group = new ArrayList<>();
        for (int rows = 0; rows < MAX_MERGED_ROWS; ) {
            Waiting next = waiting.poll();
            if (next == null) {
                break;
            }
            group.add(next);
            rows += 1 + next.rows().size();
        }
        if (group.isEmpty()) {
            return;
        }
        List<Committed> outcomes;
        try {
            outcomes = storage.write(sql -> apply(sql, group));
        } catch (RuntimeException | Error e) {
            storage.tail().markOrphans();
            group.forEach(failed -> failed.caller().error(Failures.of(e)));
            return;
        }
        for (int i = 0; i < group.size(); i++) {
            group.get(i).caller().success(outcomes.get(i));
        }
    }

    private List<Committed> apply(Sql sql, List<Waiting> group) {
        upkeep.settleIfDue(sql);
        var transaction = new Transaction(sql, storage.tail(), upkeep::nextRowId);
        List<Committed> outcomes = sql.writing(() -> group.stream()
                .map(next -> transaction.apply(next.commit(), next.rows()))
                .toList());
        onCommit.accept(transaction);
        return outcomes;
    }

    /** Blocks until the waiting commits are done, and the storage is compacted and closed. */
    @Override
    public void close() {
        try (thread) {
            CompletableFuture.runAsync(
                            () -> {
                                try (storage) {
                                    storage.run(upkeep::compact);
                                }
                            },
                            thread::execute)
                    .join();
        }
    }
}
