package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;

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
import dev.hotmemory.error.ClosedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.http.Backoff;
import dev.hotmemory.internal.http.Http;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Scope;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.netty.http.client.HttpClient;

/**
 * Keeps a memory in a Hotdata database that the Python hotmemory library can share. Opening it creates the database if
 * there is none of that name. Several processes may write: they take turns through a lease, which Python does not honour.
 *
 * <p>Nothing blocks, and no request is made before the memory opens.
 */
public final class HotdataBackend implements Backend {
    /** Room for the largest page of a result that the service sends. */
    private static final int MAX_RESPONSE_BYTES = 80 << 20;

    private final Settings settings;
    private final Batching batching;
    private final Http http;
    private volatile Provisioner.@Nullable Session session;

    private HotdataBackend(Settings settings, Batching batching, UnaryOperator<HttpClient> customizer) {
        this.settings = settings;
        this.batching = batching;
        this.http = new Http(MAX_RESPONSE_BYTES, customizer);
    }

    /**
     * The database of this exact name, reached as {@code HOTDATA_API_KEY}, {@code HOTDATA_WORKSPACE} and {@code
     * HOTDATA_API_URL} say. Throws {@link RefusedException} if the key is not set.
     */
    public static HotdataBackend named(String name) {
        return builder().name(name).build();
    }

    /** Starts from the {@code HOTDATA_*} variables. */
    public static Builder builder() {
        return new Builder(System.getenv());
    }

    @Override
    public Batching batching() {
        return batching;
    }

    @Override
    public boolean isReadOnly() {
        return settings.readOnly();
    }

    @Override
    public Mono<Void> open(Opening opening) {
        return Mono.defer(() -> Api.connect(settings, http, opening.meters()))
                .flatMap(api -> Provisioner.open(api, opening.space()))
                .doOnNext(opened -> session = opened)
                .onErrorMap(Failures::translate)
                .then();
    }

    @Override
    public Mono<Snapshot> read(Lookup lookup) {
        return one(() -> lookup.isForCommit()
                ? committer().read(lookup)
                : session().reader().read(lookup));
    }

    @Override
    public Mono<Committed> commit(Commit commit) {
        return one(() -> committer().commit(commit));
    }

    @Override
    public Flux<Row> scan(Scan scan) {
        return many(() -> session().reader().scan(scan));
    }

    @Override
    public Flux<State> states(@Nullable Scope within, String namePrefix) {
        return many(() -> session().reader().states(within, namePrefix));
    }

    @Override
    public Flux<Count> count(List<Scope> scopes, Instant now) {
        return many(() -> session().reader().count(scopes, now));
    }

    @Override
    public Mono<Found> search(Search search) {
        return one(() -> session().reader().search(search));
    }

    @Override
    public Mono<Answer> answer(Search search) {
        return one(() -> session().reader().answer(search));
    }

    @Override
    public Mono<Void> compact() {
        return one(() -> committer().compact());
    }

    @Override
    public Mono<Void> close() {
        return Mono.defer(() -> {
            Provisioner.Session closing = session;
            session = null;
            return closing == null || closing.committer() == null
                    ? Mono.empty()
                    : closing.committer().close();
        });
    }

    private Provisioner.Session session() {
        return Optional.ofNullable(session).orElseThrow(ClosedException::new);
    }

    private Committer committer() {
        return Optional.ofNullable(session().committer())
                .orElseThrow(() -> new RefusedException("The Hotdata database is open for reading only"));
    }

    private static <T> Mono<T> one(Supplier<Mono<T>> call) {
        return Mono.defer(call).onErrorMap(Failures::translate);
    }

    private static <T> Flux<T> many(Supplier<Flux<T>> call) {
        return Flux.defer(call).onErrorMap(Failures::translate);
    }

    @Override
    public String toString() {
        return "HotdataBackend[" + settings.url() + "]";
    }

    /** Sets up a {@link HotdataBackend}. It needs a name or an id, and a key. */
    public static final class Builder {
        private final Set<Index> indexes = new HashSet<>(Index.TEXT);
        private @Nullable String name;
        private @Nullable String id;
        private String url;
        private String apiKey;
        private String workspace;
        private boolean readOnly;
        private Duration timeout = Duration.ofSeconds(60);
        private Backoff backoff = new Backoff(8, Duration.ofMillis(250), Duration.ofSeconds(4), Duration.ofMinutes(10));
        private Batching batching = Batching.of(1000, 4 << 20, Duration.ofMillis(25), 4);
        private Lease.Times lease = Lease.Times.DEFAULT;
        private UnaryOperator<HttpClient> customizer = UnaryOperator.identity();

        Builder(Map<String, String> variables) {
            String given = variables.getOrDefault("HOTDATA_API_URL", "");
            url = given.isBlank() ? "https://api.hotdata.dev" : given;
            apiKey = variables.getOrDefault("HOTDATA_API_KEY", "");
            workspace = variables.getOrDefault("HOTDATA_WORKSPACE", "");
        }

        /** The database of this exact name, which is created if there is none. */
        public Builder name(String name) {
            this.name = requireNonNull(name);
            return this;
        }

        /** An existing database, in place of a name. */
        public Builder id(String id) {
            this.id = requireNonNull(id);
            return this;
        }

        /** Of which only the scheme, host and port count. Default: {@code HOTDATA_API_URL}, else Hotdata's own. */
        public Builder url(String url) {
            this.url = requireNonNull(url);
            return this;
        }

        /** Default: {@code HOTDATA_API_KEY}. */
        public Builder apiKey(String apiKey) {
            this.apiKey = requireNonNull(apiKey);
            return this;
        }

        /** Default: {@code HOTDATA_WORKSPACE}, else the key's first active workspace. */
        public Builder workspace(String workspace) {
            this.workspace = requireNonNull(workspace);
            return this;
        }

        /** Needs no write permission, takes no lease, creates nothing and refuses every write. */
        public Builder readOnly() {
            this.readOnly = true;
            return this;
        }

        /** Gives a new database sorted indexes on the time of writing, and requires them of an existing one. They slow loads. */
        public Builder sortedIndexes() {
            indexes.addAll(Index.SORTED);
            return this;
        }

        /** Likewise vector indexes, for other clients that require them. Searches here always scan. */
        public Builder vectorIndexes() {
            indexes.addAll(Index.VECTOR);
            return this;
        }

        /** For one request. Default: 60 s, as the first request to an idle workspace can take 20 s. */
        public Builder timeout(Duration timeout) {
            RefusedException.require(timeout.toMillis() > 0, "A timeout must be positive");
            this.timeout = timeout;
            return this;
        }

        /** How a request is repeated while a table is locked. Default: 8 attempts, with waits from 250 ms doubling to 4 s. */
        public Builder backoff(int attempts, Duration first, Duration max) {
            this.backoff = new Backoff(attempts, first, max, backoff.deadline());
            return this;
        }

        /** How long a write waits for the lease, a locked table or an overloaded service. Default: 2 minutes. */
        public Builder patience(Duration patience) {
            this.batching = batching.withPatience(patience);
            return this;
        }

        Builder interval(Duration interval) {
            this.batching = batching.withInterval(interval);
            return this;
        }

        /**
         * Sets the times of the lease through which writing processes take turns.
         *
         * @param term how long the others wait for a process that died; 30 s by default, and at least twice the margin
         * @param margin the longest that a request may take to have its effect after its answer or its process was
         *     lost; 10 s by default
         * @param idle how long the lease is kept after the last write; 3 s by default
         */
        public Builder lease(Duration term, Duration margin, Duration idle) {
            this.lease = new Lease.Times(term, margin, idle);
            return this;
        }

        /** Adjusts the HTTP client, such as for a proxy or a trust store. Redirects stay off. */
        public Builder httpClient(UnaryOperator<HttpClient> customizer) {
            this.customizer = requireNonNull(customizer);
            return this;
        }

        /** Makes no request. Throws {@link RefusedException} for a missing or malformed setting. */
        public HotdataBackend build() {
            RefusedException.require((name == null) != (id == null), "A Hotdata database needs either a name or an id");
            RefusedException.require(name == null || !Text.isBlank(name), "A database's name cannot be blank");
            RefusedException.require(!apiKey.isBlank(), "Set HOTDATA_API_KEY, or give the builder an API key");
            var settings = new Settings(
                    name,
                    id == null ? null : Request.headerValue(id, "database's id"),
                    Request.address(url, "Hotdata URL").resolve("/"),
                    Request.headerValue(apiKey, "Hotdata API key"),
                    workspace.isBlank() ? null : Request.headerValue(workspace, "Hotdata workspace"),
                    readOnly,
                    Set.copyOf(indexes),
                    timeout,
                    backoff,
                    batching.patience(),
                    lease);
            return new HotdataBackend(settings, batching, customizer);
        }
    }
}
