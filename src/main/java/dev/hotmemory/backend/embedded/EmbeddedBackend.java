package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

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
import dev.hotmemory.backend.internal.index.IndexCache;
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Scope;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a memory in one SQLite file, and searches it in this process. An acknowledged write has been synced. All work
 * runs on the backend's own daemon threads, and none before it is opened. A file has one opener at a time.
 */
public final class EmbeddedBackend implements Backend {
    private static final Batching BATCHING = Batching.of(1000, 8 << 20, Duration.ZERO, 2);

    private final @Nullable Path file;
    private final long cacheBytes;
    private final Lifecycle lifecycle = new Lifecycle();
    private volatile @Nullable OpenDatabase database;

    private EmbeddedBackend(Builder builder) {
        this.file = builder.file;
        this.cacheBytes = builder.cacheBytes;
    }

    /** A backend on this file. Opening creates the file and its folders if they are missing. */
    public static EmbeddedBackend at(Path file) {
        return builder().file(file).build();
    }

    /** A backend that writes no file, and forgets everything when it is closed. */
    public static EmbeddedBackend inMemory() {
        return builder().build();
    }

    public static Builder builder() {
        return new Builder();
    }

    @Override
    public Batching batching() {
        return BATCHING;
    }

    @Override
    public boolean isExclusive() {
        return true;
    }

    @Override
    public Mono<Void> open(Opening opening) {
        return lifecycle.inTurn(() -> {
            OpenDatabase open = database;
            if (open == null) {
                database = OpenDatabase.open(file, cacheBytes, opening);
            } else {
                open.adopt(opening.space());
            }
        });
    }

    @Override
    public Mono<Snapshot> read(Lookup lookup) {
        return Mono.defer(() -> database().read(lookup));
    }

    @Override
    public Mono<Committed> commit(Commit commit) {
        return Mono.defer(() -> database().commit(commit));
    }

    @Override
    public Flux<Row> scan(Scan scan) {
        return Flux.defer(() -> database().scan(scan));
    }

    @Override
    public Flux<State> states(@Nullable Scope within, String namePrefix) {
        return Flux.defer(() -> database().states(within, namePrefix));
    }

    @Override
    public Flux<Count> count(List<Scope> scopes, Instant now) {
        return Flux.defer(() -> database().count(scopes, now));
    }

    @Override
    public Mono<Found> search(Search search) {
        return Mono.defer(() -> database().search(search));
    }

    /** Empties the write-ahead log. After an erasure it also rewrites the file, and writes wait for that. */
    @Override
    public Mono<Void> compact() {
        return Mono.defer(() -> database().compact());
    }

    /** Finishes the commits that it has taken, compacts, and releases the file even if that fails. */
    @Override
    public Mono<Void> close() {
        return lifecycle.inTurn(() -> {
            OpenDatabase open = database;
            database = null;
            if (open != null) {
                open.close();
            }
        });
    }

    private OpenDatabase database() {
        OpenDatabase open = database;
        if (open == null) {
            throw new ClosedException();
        }
        return open;
    }

    /** The settings of an {@link EmbeddedBackend}. */
    public static final class Builder {
        private @Nullable Path file;
        private long cacheBytes = IndexCache.defaultBudget();

        private Builder() {}

        /** Where the memory is kept. Without a file it is kept in RAM. */
        public Builder file(Path file) {
            this.file = requireNonNull(file, "file");
            return this;
        }

        /**
         * The most heap that the indexes of recently searched scopes may take; by default a quarter of the maximum heap,
         * and less of a small one.
         * A scope that does not fit is read from the file on each search.
         */
        public Builder cacheBytes(long bytes) {
            RefusedException.require(bytes >= 0, "The cache's size cannot be negative");
            this.cacheBytes = bytes;
            return this;
        }

        /** Does no I/O. */
        public EmbeddedBackend build() {
            return new EmbeddedBackend(this);
        }
    }
}
