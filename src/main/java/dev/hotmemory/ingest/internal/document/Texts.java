package dev.hotmemory.ingest.internal.document;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.internal.FactFinder;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.model.internal.Tokens;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.pipeline.Fence;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.store.internal.rules.PutRules;
import dev.hotmemory.store.internal.rules.Remember;
import dev.hotmemory.store.internal.rules.Support;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Captures a text that is not cut into chunks. */
public final class Texts {
    private static final String STATE_PREFIX = "episode/";

    private final Engine engine;
    private final @Nullable FactFinder finder;

    public Texts(Engine engine, @Nullable FactFinder finder) {
        this.engine = engine;
        this.finder = finder;
    }

    /** Remembers the facts of a text that is not stored itself. */
    public Mono<List<Written>> capture(Scope scope, Fact given) {
        RefusedException.require(finder != null, "Capturing a text without an episode key needs an extractor");
        Fence fence = engine.pipeline().fence();
        if (Text.isBlank(given.content())) {
            return Mono.just(List.of());
        }
        Fact text = Facts.checked(given);
        return engine.read(Lookup.forReading(), fence)
                .then(Mono.defer(() -> find(scope, text, null)))
                .flatMap(facts -> facts.isEmpty()
                        ? Mono.just(List.of())
                        : engine.pipeline().submitPatiently(new Remember(scope, facts), fence));
    }

    /** Stores the text as the key's next revision, with its facts. Only a state entry shows that it has been extracted. */
    public Mono<Loaded> capture(Scope scope, String name, Fact given) {
        Fence fence = engine.pipeline().fence();
        RecordKey key = RecordKey.of(scope, name);
        StateKey state = StateKey.of(scope, STATE_PREFIX + name);
        Fact episode = Facts.checked(given.withKind(Kind.EPISODE));
        Lookup lookup = Lookup.forReading();
        lookup.heads().add(key);
        lookup.states().add(state);
        return engine.read(lookup, fence).flatMap(found -> {
            MemoryRecord head = found.records()
                    .filter(record -> record.isCurrent() && key.equals(RecordKey.of(record.id())))
                    .findAny()
                    .orElse(null);
            requireFree(head);
            boolean stored = head != null
                    && head.isListed(engine.now())
                    && head.content().equals(episode.content());
            boolean extracted = head != null
                    && stored
                    && found.state(state)
                            .filter(entry -> entry.value().equals(stamp(head)))
                            .isPresent();
            RecordId predicted = key.at((head == null ? 0 : head.revision()) + (stored ? 0 : 1));
            boolean extracts = finder != null && !extracted;
            if (stored && !extracts) {
                return Mono.just(loaded(new Loaded.Chunk(1, Loaded.Outcome.UNCHANGED, predicted, 0), List.of()));
            }
            return (extracts ? find(scope, episode, predicted) : Mono.just(List.<KeyedFact>of()))
                    .flatMap(facts -> engine.pipeline()
                            .submitPatiently(
                                    new EpisodeWrite(key, state, episode, new Remember(scope, facts), extracts),
                                    fence));
        });
    }

    private Mono<List<KeyedFact>> find(Scope scope, Fact text, @Nullable RecordId episode) {
        return requireNonNull(finder)
                .find(scope, List.of(new Extraction.Passage(text.content(), episode, text.observedAt())))
                .map(facts -> by(text.actor(), facts));
    }

    /** The facts, with the call's actor if it has one. */
    static List<KeyedFact> by(String actor, List<KeyedFact> facts) {
        return actor.isEmpty()
                ? facts
                : facts.stream()
                        .map(fact -> new KeyedFact(
                                fact.key(), fact.fingerprint(), fact.fact().withActor(actor)))
                        .toList();
    }

    private static void requireFree(@Nullable MemoryRecord head) {
        RefusedException.require(
                head == null || (head.isEpisode() && head.place().isEmpty() && !Support.isChunk(head)),
                "The episode's key holds a fact, a turn or a document's chunk");
    }

    private static Loaded loaded(Loaded.Chunk episode, List<Written> facts) {
        return new Loaded("", List.of(episode), 0, facts, List.of());
    }

    private static String stamp(MemoryRecord episode) {
        return episode.revision() + " " + episode.createdAt();
    }

    /** The facts cite the revision that the episode gets, which another writer may have moved since it was predicted. */
    private record EpisodeWrite(RecordKey key, StateKey state, Fact episode, Remember facts, boolean extracted)
            implements Write<Loaded> {
        @Override
        public Scope scope() {
            return key.scope();
        }

        @Override
        public List<Slot> claims() {
            return Stream.<Slot>concat(Stream.of(key, state), facts.claims().stream())
                    .toList();
        }

        @Override
        public void alsoRead(Lookup lookup) {
            facts.alsoRead(lookup);
            lookup.cited().add(key);
        }

        @Override
        public long bytes() {
            return Facts.bytes(episode) + facts.bytes();
        }

        @Override
        public Loaded plan(Workspace workspace) {
            MemoryRecord head = workspace.head(key);
            requireFree(head);
            if (head == null) { // The ids of a forgotten episode are about to name another text.
                workspace.citing(key).stream()
                        .filter(MemoryRecord::isStated)
                        .forEach(fact -> Support.revise(workspace, RecordKey.of(fact.id()), this::otherSources, true));
            }
            Written stored = PutRules.put(workspace, key, episode, false);
            if (extracted) {
                workspace.putState(state, stamp(requireNonNull(workspace.head(key))));
            } else if (stored.outcome() == Written.Outcome.CREATED) {
                workspace.putState(state, null);
            }
            List<Written> written = facts.facts().stream()
                    .map(fact -> fact.citing(List.of(stored.id().toString())).remember(workspace))
                    .toList();
            Loaded.Outcome outcome = switch (stored.outcome()) {
                case CREATED -> Loaded.Outcome.NEW;
                case REVISED -> Loaded.Outcome.CHANGED;
                default -> Loaded.Outcome.UNCHANGED;
            };
            var chunk = new Loaded.Chunk(1, outcome, stored.id(), extracted ? Tokens.estimate(episode.content()) : 0);
            return loaded(chunk, written);
        }

        private Optional<List<String>> otherSources(MemoryRecord fact) {
            return Optional.of(fact.sources().stream()
                    .filter(source -> !RecordId.parse(source).map(RecordKey::of).equals(Optional.of(key)))
                    .toList());
        }
    }
}
