package dev.hotmemory.testing;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.Store;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.time.Instant;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.reactivestreams.Publisher;
import reactor.core.publisher.Flux;

/** A memory on new storage for each test, with test models, a clock that stands still, and a spy on its backend. */
public abstract class MemoryFixture {
    protected static final Scope ALICE = Scope.of("acme", "alice@example.com");
    protected static final Scope BOB = Scope.of("acme", "bob");
    protected static final Scope ACME = Scope.of("acme");
    protected static final Instant NOW = TestClock.START;
    protected static final Instant MARCH = Instant.parse("2026-03-01T00:00:00Z");
    protected static final Instant APRIL = Instant.parse("2026-04-01T00:00:00Z");
    protected static final Instant JUNE = Instant.parse("2026-06-01T00:00:00Z");
    protected static final Instant JULY = Instant.parse("2026-07-01T00:00:00Z");

    protected final TestClock clock = new TestClock();
    protected final TestEmbedder embedder = new TestEmbedder();
    protected final TestExtractor extractor = new TestExtractor();
    protected final MeterRegistry meters = new SimpleMeterRegistry();
    protected SpyBackend backend;
    protected Memory memory;
    protected Store store;

    private final Supplier<Supplier<Backend>> newStorage;
    private Supplier<Backend> storage;

    /** On the embedded backend, in memory. It keeps nothing across {@link #reopen}. */
    protected MemoryFixture() {
        this(() -> EmbeddedBackend::inMemory);
    }

    protected MemoryFixture(Supplier<Supplier<Backend>> newStorage) {
        this.newStorage = newStorage;
    }

    @BeforeEach
    protected final void openMemory() {
        storage = newStorage.get();
        open(builder -> builder.embedder(embedder).extractor(extractor));
    }

    @AfterEach
    protected final void closeMemory() {
        memory.close().block();
    }

    protected final void reopen() {
        reopen(UnaryOperator.identity());
    }

    /** Closes the memory and builds another on the same storage, with the test models and then these settings. */
    protected final void reopen(UnaryOperator<MemoryBuilder> settings) {
        reopenBare(builder -> settings.apply(builder.embedder(embedder).extractor(extractor)));
    }

    /** The same, without the test models. */
    protected final void reopenBare(UnaryOperator<MemoryBuilder> settings) {
        closeMemory();
        open(settings);
    }

    private void open(UnaryOperator<MemoryBuilder> settings) {
        backend = new SpyBackend(storage.get());
        memory = settings.apply(Memory.builder(backend).clock(clock).meterRegistry(meters))
                .build();
        store = memory.store();
    }

    protected final Written put(Scope scope, String key, Fact fact) {
        return store.put(Draft.of(scope, key, fact)).block();
    }

    protected final Written put(String key, String content) {
        return put(ALICE, key, Fact.of(content));
    }

    protected final List<Written> putAll(Draft... drafts) {
        return all(store.putAll(Flux.just(drafts)));
    }

    protected final Written remember(Fact fact) {
        return memory.remember(ALICE, fact).block();
    }

    protected final List<Written> capture(Turn... turns) {
        return all(memory.capture(ALICE, Flux.just(turns)));
    }

    protected final MemoryRecord get(String key) {
        return store.get(ALICE, key).block();
    }

    protected final List<MemoryRecord> history(String key) {
        return all(store.history(ALICE, key));
    }

    /** The contents of the current records. */
    protected final List<String> contents(Scope scope) {
        return all(store.list(scope).map(MemoryRecord::content));
    }

    protected final List<String> facts(Scope scope) {
        return all(store.list(scope, Filter.knowledge()).map(MemoryRecord::content));
    }

    protected final Recall recall(RecallQuery query) {
        return memory.recall(query).block();
    }

    protected static Draft draft(String key, String content) {
        return Draft.of(ALICE, key, Fact.of(content));
    }

    protected static Turn turn(String id, String text) {
        return Turn.of("chat", id, "Ana", text, MARCH);
    }

    protected static <T> List<T> all(Flux<T> items) {
        return items.collectList().block();
    }

    protected static void assertRefused(Publisher<?> call, String cause) {
        assertThatThrownBy(() -> Flux.from(call).blockLast())
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(cause);
    }
}
