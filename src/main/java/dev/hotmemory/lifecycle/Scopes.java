package dev.hotmemory.lifecycle;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.store.internal.ArmSettings;
import dev.hotmemory.store.internal.Deleter;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Pipeline;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.value.Arms;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Operations on whole scopes, each of which covers the scopes below it. Get one from {@code Memory.scopes()}.
 *
 * <p>Each method does its work once for each subscription, never blocks, and signals on a thread that may.
 */
public final class Scopes {
    private final Engine engine;

    /** Not API. */
    public Scopes(Engine engine) {
        this.engine = engine;
    }

    /** Completes once the scope has storage. All scopes share the store's, so only the first call makes a request. */
    public Mono<Void> ensure(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("ensure", engine::open);
    }

    /** Like {@code Memory.erase}, but keeps the settings. Emits how many revisions were removed. */
    public Mono<Long> clear(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("clear", () -> {
            Pipeline pipeline = engine.pipeline();
            return engine.states(scope, ArmSettings.STATE_NAME)
                    .map(State::key)
                    .collectList()
                    .flatMap(settings -> pipeline.erase(scope, settings));
        });
    }

    /** Removes the contents and the settings, as {@code Memory.erase} does. Emits how many revisions were removed. */
    public Mono<Long> drop(Scope scope) {
        requireNonNull(scope, "scope");
        return engine.operation("drop", () -> engine.pipeline().erase(scope));
    }

    public Mono<Long> deleteWhere(Scope scope, Filter filter) {
        return deleteWhere(scope, filter, Map.of());
    }

    /**
     * Deletes every key whose current revision matches the filter and has these entries in its payload, in as many writes
     * as it takes, and emits how many keys that was. Refused if there is no condition: {@link #clear} deletes everything.
     */
    public Mono<Long> deleteWhere(Scope scope, Filter filter, Map<String, ?> payload) {
        List<Scope> within = List.of(scope);
        requireNonNull(filter, "filter");
        requireNonNull(payload, "payload");
        return engine.operation("delete_where", () -> {
            Set<Map.Entry<String, Object>> entries = Json.copyOf(payload).entrySet();
            RefusedException.require(
                    !entries.isEmpty() || hasCondition(filter),
                    "A delete needs a condition. To delete everything, clear the scope.");
            return new Deleter(engine)
                    .where(
                            Scan.of(within, Scan.Rows.CURRENT, filter, engine.now()),
                            head -> filter.matches(head)
                                    && head.payload().entrySet().containsAll(entries))
                    .map(ids -> ids.stream().map(RecordKey::of).distinct().count());
        });
    }

    /** The counts of each scope, in the order given, from one request. An unknown scope has none. */
    public Mono<Map<Scope, Counts>> counts(List<Scope> scopes) {
        List<Scope> wanted = List.copyOf(scopes);
        return engine.operation("counts", () -> {
            Map<Scope, Counts> sums = new LinkedHashMap<>();
            wanted.forEach(scope -> sums.put(scope, Counts.NONE));
            return (wanted.isEmpty() ? Flux.<Count>empty() : engine.count(Scope.outermost(wanted)))
                    .doOnNext(count -> {
                        for (Scope at = count.scope();
                                at != null;
                                at = at.parent().orElse(null)) {
                            sums.computeIfPresent(at, (same, sum) -> sum.plus(count));
                        }
                    })
                    .then(Mono.just(Collections.unmodifiableMap(sums)));
        });
    }

    /** The arms that a recall of the scope uses: its own setting, or else the nearest above it, or else all. */
    public Mono<Arms> arms(Scope scope) {
        List<Scope> within = List.of(scope);
        return engine.operation("arms", () -> {
            Lookup lookup = Lookup.forReading();
            lookup.states().addAll(ArmSettings.keys(within));
            return engine.read(lookup).map(found -> engine.arms().learn(within, found.states()));
        });
    }

    /** Sets the arms for every later recall of the scope, on any instance. An arm that is turned on again misses nothing. */
    public Mono<Void> setArms(Scope scope, Arms arms) {
        requireNonNull(scope, "scope");
        requireNonNull(arms, "arms");
        return engine.write("set_arms", () -> new SetArms(scope, arms, engine.arms()))
                .then();
    }

    private static boolean hasCondition(Filter filter) {
        return filter.kinds().size() < Kind.values().length
                || filter.subject() != null
                || filter.actor() != null
                || !filter.tags().isEmpty()
                || filter.ranges().values().stream().anyMatch(range -> range.start() != null || range.end() != null);
    }

    /** It answers whether the setting changed. */
    private record SetArms(Scope scope, Arms arms, ArmSettings settings) implements Write<Boolean> {
        @Override
        public List<StateKey> claims() {
            return List.of(ArmSettings.key(scope));
        }

        @Override
        public Boolean plan(Workspace workspace) {
            String before = workspace.state(ArmSettings.key(scope));
            workspace.putState(ArmSettings.key(scope), ArmSettings.format(arms));
            return !ArmSettings.format(arms).equals(before);
        }

        @Override
        public @Nullable Change change(Boolean changed, List<RecordId> written, List<RecordId> deleted) {
            return changed ? new Change.Configured(scope) : null;
        }

        @Override
        public void applied(Boolean changed) {
            settings.note(ArmSettings.key(scope), arms);
        }
    }
}
