package dev.hotmemory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.hotdata.HotdataBackend;
import dev.hotmemory.backend.hotdata.StandIn;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.backend.postgres.TestServer;
import dev.hotmemory.crash.ChildJvm;
import dev.hotmemory.testing.TestClock;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.reactivestreams.Publisher;
import reactor.blockhound.BlockHound;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/** A new JVM makes each first call on an event loop, under BlockHound, so that start-up work counts too. */
class FirstCallsTest {
    private static final Pattern OPTIONAL = Pattern.compile("org.springframework|dev.langchain4j|onnxruntime|jtokkit");

    @Test
    void onTheEmbeddedFileWithoutTheOptionalJars(@TempDir Path folder) throws Exception {
        assertFirstCallsWork("embedded", folder.resolve("memory.db").toString());
    }

    @Test
    void onHotdata() throws Exception {
        StandIn.reset();
        assertFirstCallsWork("hotdata", StandIn.url());
    }

    @Test
    void onPostgres() throws Exception {
        String schema = TestServer.newName();
        assertFirstCallsWork("postgres", TestServer.url(), schema);
        TestServer.dropSchema(schema);
    }

    private static void assertFirstCallsWork(String... arguments) throws Exception {
        Predicate<String> jars =
                jar -> !OPTIONAL.matcher(jar).find() && (arguments[0].equals("postgres") || !jar.contains("r2dbc"));
        try (var child = new ChildJvm(jars, Handler.class, arguments)) {
            assertThat(child.finish()).containsExactly("Prefers aisle seats", "[2026-09-01] Ana: Two seats please");
        }
    }

    static final class Handler {
        public static void main(String[] arguments) {
            BlockHound.builder()
                    .loadIntegrations()
                    .blockingMethodCallback(method -> {
                        new Error("Blocking call: " + method).printStackTrace();
                        Runtime.getRuntime().halt(1);
                    })
                    .install();
            Memory memory = Memory.builder(backend(arguments))
                    .embedder(new TestEmbedder())
                    .extractor(new TestExtractor())
                    .build();
            Scope scope = Scope.of("acme");
            Flux.<Supplier<Publisher<?>>>just(
                            () -> memory.recall(scope, "anything on 8 May?"),
                            () -> memory.remember(
                                    scope,
                                    Fact.of("Prefers aisle seats")
                                            .withCues("Where?")
                                            .withPayload(Map.of("n", 1))),
                            () -> memory.capture(
                                    scope, Flux.just(Turn.of("chat", "1", "Ana", "Two seats please", TestClock.START))),
                            () -> memory.extractPending(scope),
                            () -> memory.load(Scope.of("docs"), "a.md", "# Title\n\nText"),
                            () -> memory.recall(scope, "seats").doOnNext(recall -> System.out.println(recall.text())),
                            () -> memory.erase(scope),
                            memory::close)
                    .concatMap(call -> Flux.defer(call::get).subscribeOn(Schedulers.parallel()))
                    .blockLast(Duration.ofSeconds(60));
        }

        private static Backend backend(String[] arguments) {
            return switch (arguments[0]) {
                case "embedded" -> EmbeddedBackend.at(Path.of(arguments[1]));
                case "hotdata" ->
                    HotdataBackend.builder()
                            .url(arguments[1])
                            .apiKey("test-key")
                            .workspace("test-workspace")
                            .name("first-calls")
                            .build();
                default ->
                    PostgresBackend.builder(arguments[1]).schema(arguments[2]).build();
            };
        }
    }
}
