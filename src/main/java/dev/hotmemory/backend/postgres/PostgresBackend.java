package dev.hotmemory.backend.postgres;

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
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Scope;
import io.r2dbc.spi.ConnectionFactory;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Keeps a memory in one schema of a Postgres database, which any number of instances may share. It needs the pgvector
 * extension on the server, and {@code org.postgresql:r2dbc-postgresql} on the class path; with a URL, also {@code
 * io.r2dbc:r2dbc-pool}. Building one does no I/O.
 */
public final class PostgresBackend implements Backend {
    private final Database database;
    private final Schema schema;
    private final Commits commits;
    private final Reads reads;
    private final Searches searches;
    private final long cacheBytes;
    private final AtomicReference<Mirrors> mirrors = new AtomicReference<>();

    private PostgresBackend(Connections connections, Builder settings) {
        database = new Database(connections, settings.schema, settings.timeout);
        schema = new Schema(database, settings.schema, settings.createSchema);
        commits = new Commits(database);
        reads = new Reads(database);
        searches = new Searches(database);
        cacheBytes = settings.cacheBytes;
    }

    /** A backend with a pool of its own, at a URL such as {@code r2dbc:postgresql://user:password@host/database}. */
    public static PostgresBackend at(String r2dbcUrl) {
        return builder(r2dbcUrl).build();
    }

    /** A backend on the application's connections, which should be pooled. It never closes the factory. */
    public static PostgresBackend on(ConnectionFactory connections) {
        return builderOn(connections).build();
    }

    /** Like {@link #at}, with settings. */
    public static Builder builder(String r2dbcUrl) {
        return new Builder(requireNonNull(r2dbcUrl, "r2dbcUrl"), null);
    }

    /** Like {@link #on}, with settings. */
    public static Builder builderOn(ConnectionFactory connections) {
        return new Builder(null, requireNonNull(connections, "connections"));
    }

    @Override
    public Batching batching() {
        return Batching.of(1000, 4 << 20, Duration.ZERO, 2);
    }

    @Override
    public Mono<Void> open(Opening opening) {
        return schema.open(opening.space()).doOnSuccess(opened -> {
            if (cacheBytes > 0) {
                replaceMirrors(new Mirrors(database, reads, cacheBytes, opening.meters()));
            }
        });
    }

    @Override
    public Mono<Snapshot> read(Lookup lookup) {
        return reads.read(lookup);
    }

    @Override
    public Mono<Committed> commit(Commit commit) {
        return commits.commit(commit);
    }

    @Override
    public Flux<Row> scan(Scan scan) {
        return reads.scan(scan);
    }

    @Override
    public Flux<State> states(@Nullable Scope within, String namePrefix) {
        return reads.states(within, namePrefix);
    }

    @Override
    public Flux<Count> count(List<Scope> scopes, Instant now) {
        return reads.count(scopes, now);
    }

    @Override
    public Mono<Found> search(Search search) {
        return Mono.fromSupplier(mirrors::get)
                .flatMap(cached -> cached.search(search))
                .switchIfEmpty(searches.search(search));
    }

    @Override
    public Mono<Void> close() {
        return database.close().doFirst(() -> replaceMirrors(null));
    }

    private void replaceMirrors(@Nullable Mirrors next) {
        Optional.ofNullable(mirrors.getAndSet(next)).ifPresent(Mirrors::close);
    }

    /** The settings of a {@link PostgresBackend}. A bad one throws {@link RefusedException}. */
    public static final class Builder {
        private static final Pattern SCHEMA_NAME = Pattern.compile("(?!pg_)[a-z_][a-z0-9_]{0,62}");

        private final @Nullable String url;
        private final @Nullable ConnectionFactory borrowed;
        private String schema = "hotmemory";
        private boolean createSchema = true;
        private int poolSize = 10;
        private long cacheBytes = IndexCache.defaultBudget();
        private Duration timeout = Duration.ofSeconds(30);

        private Builder(@Nullable String url, @Nullable ConnectionFactory borrowed) {
            this.url = url;
            this.borrowed = borrowed;
        }

        /** The Postgres schema that holds this memory and nothing else. The default is {@code hotmemory}. */
        public Builder schema(String name) {
            RefusedException.require(
                    SCHEMA_NAME.matcher(name).matches(),
                    "A schema's name is up to 63 of a-z, 0-9 and _, and starts with neither a digit nor pg_");
            schema = name;
            return this;
        }

        /** Whether opening creates a missing schema. The default is true; turn it off if Flyway runs the shipped SQL. */
        public Builder createSchema(boolean create) {
            createSchema = create;
            return this;
        }

        /** The most connections of the backend's own pool. The default is 10. An {@code r2dbc:pool:} URL sets its own. */
        public Builder poolSize(int connections) {
            RefusedException.require(url != null, "The application's ConnectionFactory sets its own pool size");
            RefusedException.require(connections > 0, "A pool needs at least one connection");
            poolSize = connections;
            return this;
        }

        /**
         * How long a call to the server may take, with the wait for a connection, and how long a commit that lost its
         * connection tries to learn its outcome. The default is 30 seconds. Erasures and very large commits get longer.
         */
        public Builder timeout(Duration timeout) {
            RefusedException.require(timeout.compareTo(Duration.ZERO) > 0, "A timeout must be positive");
            this.timeout = timeout;
            return this;
        }

        /**
         * The most heap that indexes of often searched scopes may take; by default a quarter of the maximum heap, and less of a small one. With 0, the server does every search.
         */
        public Builder cacheBytes(long bytes) {
            RefusedException.require(bytes >= 0, "The cache's size cannot be negative");
            cacheBytes = bytes;
            return this;
        }

        /** Throws {@link RefusedException} for a missing jar, which it names, or a malformed URL. */
        public PostgresBackend build() {
            requireJar("io.r2dbc.postgresql.codec.Vector", "org.postgresql:r2dbc-postgresql (1.0.3 or later)");
            if (url == null) {
                return new PostgresBackend(Connections.borrowed(requireNonNull(borrowed)), this);
            }
            requireJar("io.r2dbc.pool.ConnectionPool", "io.r2dbc:r2dbc-pool");
            return new PostgresBackend(new OwnPool(url, poolSize, timeout), this);
        }

        private static void requireJar(String className, String dependency) {
            try {
                Class.forName(className, false, PostgresBackend.class.getClassLoader());
            } catch (ClassNotFoundException | NoClassDefFoundError e) {
                throw new RefusedException("The Postgres backend needs " + dependency + ". Add it to your build.", e);
            }
        }
    }
}
