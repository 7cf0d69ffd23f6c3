package dev.hotmemory.spring;

import static dev.hotmemory.model.openai.ModelServer.completion;
import static dev.hotmemory.model.openai.ModelServer.embeddings;
import static dev.hotmemory.model.openai.ModelServer.vectorOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.postgres.TestServer;
import dev.hotmemory.internal.http.ScriptedServer;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extractor;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.r2dbc.spi.Connection;
import io.r2dbc.spi.ConnectionFactories;
import io.r2dbc.spi.ConnectionFactory;
import io.r2dbc.spi.ConnectionFactoryMetadata;
import java.io.IOException;
import java.net.ConnectException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.reactivestreams.Publisher;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.metadata.EmptyUsage;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.embedding.EmbeddingResponseMetadata;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.context.annotation.ImportCandidates;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import tools.jackson.databind.JsonNode;

@Timeout(60)
class HotmemoryAutoConfigurationTest {
    private static final Scope ANA = Scope.of("acme", "ana");
    private static final String PUMP = "{\"facts\":[{\"content\":\"The pump is blue\"}]}";

    @TempDir
    Path folder;

    @Test
    void bootFindsItAndIdesFindItsProperties() throws IOException {
        assertThat(ImportCandidates.load(AutoConfiguration.class, null))
                .contains(HotmemoryAutoConfiguration.class.getName());
        JsonNode metadata = Json.MAPPER.readTree(Path.of("target/classes/META-INF/spring-configuration-metadata.json"));
        assertThat(metadata.path("properties").values())
                .anyMatch(property -> property.path("name").asString().equals("hotmemory.embedder.base-url"))
                .allMatch(property -> property.has("description"));
    }

    @Test
    void propertiesAloneGiveAMemoryWithModelsMetersAndHealth() {
        try (var server = new ScriptedServer()) {
            server.otherwise(
                    request -> request.uri().endsWith("embeddings") ? embeddings(request, 4) : completion(PUMP));
            runner().withBean(SimpleMeterRegistry.class)
                    .withPropertyValues(
                            "hotmemory.zone=Asia/Tokyo",
                            "hotmemory.embedder.base-url=" + server.url(),
                            "hotmemory.embedder.model=small",
                            "hotmemory.embedder.dimensions=4",
                            "hotmemory.extractor.base-url=" + server.url(),
                            "hotmemory.extractor.api-key=sk-secret",
                            "hotmemory.extractor.model=chat")
                    .run(context -> {
                        assertThat(extractOneTurn(context)).hasSize(1);

                        assertThat(server.received())
                                .filteredOn(request -> request.headers().containsKey("authorization"))
                                .singleElement()
                                .satisfies(request -> assertThat(request.text()).contains("+09:00"));
                        assertThat(context.getBean(MeterRegistry.class).getMeters())
                                .extracting(meter -> meter.getId().getName())
                                .contains("hotmemory.model.tokens", "hotmemory.operation");
                        assertThat(context.getBean(HotmemoryProperties.class).toString())
                                .doesNotContain("sk-secret");
                        assertThat(health(context)).isEqualTo(Status.UP);
                    });
        }
    }

    @Test
    void springAiBeansAreUsedAndAnotherModelStopsTheNextStart() {
        var chat = new ScriptedChatModel().says(PUMP);
        runner().withBean(EmbeddingModel.class, () -> embeddingModel("first"))
                .withBean(ScriptedChatModel.class, () -> chat)
                .run(context -> assertThat(extractOneTurn(context)).hasSize(1));

        runner().withBean(EmbeddingModel.class, () -> embeddingModel("second"))
                .run(context -> assertThat(context).getFailure().hasMessageContainingAll("first", "second"));
    }

    @Test
    void aLangChain4jBeanIsUsedUnlessTheExtractorIsTurnedOff() {
        var withModel = runner().withPropertyValues("hotmemory.backend=in-memory")
                .withBean(ChatModel.class, () -> new ChatModel() {
                    @Override
                    public ChatResponse doChat(ChatRequest request) {
                        return ChatResponse.builder()
                                .aiMessage(AiMessage.from(PUMP))
                                .build();
                    }
                });

        withModel.run(context -> assertThat(extractOneTurn(context)).hasSize(1));
        withModel
                .withPropertyValues("hotmemory.extractor.type=none")
                .run(context -> assertThat(extractOneTurn(context)).isEmpty());
    }

    @Test
    void theApplicationsOwnBeansWin() {
        runner().withBean(Backend.class, EmbeddedBackend::inMemory)
                .withBean(Extractor.class, () -> extraction -> Mono.just(List.of(Fact.of("a"), Fact.of("b"))))
                .withBean(ScriptedChatModel.class, () -> new ScriptedChatModel().says(PUMP))
                .withBean(
                        MemoryCustomizer.class,
                        () -> builder -> builder.clock(Clock.fixed(Instant.EPOCH, ZoneOffset.UTC)))
                .run(context -> {
                    assertThat(extractOneTurn(context)).hasSize(2);
                    assertThat(context.getBean(Memory.class).now()).isEqualTo(Instant.EPOCH);
                });
        runner().withBean(
                        Memory.class,
                        () -> Memory.builder(EmbeddedBackend.inMemory()).build())
                .run(context -> assertThat(context).hasSingleBean(Memory.class).hasSingleBean(HotmemoryAdvisor.class));

        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void shutdownStoresWhatTheAdvisorWasStillCapturing() {
        Embedder slow = BatchingEmbedder.of(
                "slow",
                4,
                texts -> Mono.delay(Duration.ofMillis(150))
                        .thenReturn(
                                texts.stream().map(text -> vectorOf(text, 4)).toList()));
        var runner = runner().withBean(Embedder.class, () -> slow);

        runner.run(context -> ChatClient.create(new ScriptedChatModel().says("Noted."))
                .prompt("Our depot closes at four")
                .advisors(
                        a -> a.advisors(context.getBean(HotmemoryAdvisor.class)).param(HotmemoryAdvisor.SCOPE, ANA))
                .stream()
                .content()
                .blockLast());

        runner.run(context -> assertThat(
                        context.getBean(Memory.class).store().list(ANA).count().block())
                .isEqualTo(2));
    }

    @Test
    void aDatabaseThatIsDownShowsInHealthAndDoesNotStopTheStart() {
        runner().withBean(ConnectionFactory.class, Down::new)
                .withPropertyValues("hotmemory.backend=postgres")
                .run(context -> assertThat(health(context)).isEqualTo(Status.DOWN));
    }

    @ParameterizedTest
    @CsvSource({
        "hotmemory.embedder.type=openai, hotmemory.embedder.base-url",
        "hotmemory.embedder.api-key=k, hotmemory.embedder.base-url",
        "hotmemory.embedder.model=m, no model bean for hotmemory.embedder",
        "hotmemory.extractor.type=spring-ai, no model bean for hotmemory.extractor",
        "hotmemory.extractor.type=local, cannot be local",
        "hotmemory.backend=postgres, hotmemory.postgres.url",
        "hotmemory.backend=hotdata, name",
        "hotmemory.chat.limit=-1, hotmemory.chat.limit"
    })
    void anIncompleteSetUpStopsTheStartAndNamesWhatIsMissing(String property, String message) {
        runner().withPropertyValues(property)
                .run(context -> assertThat(context).getFailure().rootCause().hasMessageContaining(message));
    }

    @Test
    void startsWithoutTheOptionalLibraries() {
        runner().withClassLoader(new FilteredClassLoader(
                        "org.springframework.ai", "dev.langchain4j", "org.springframework.boot.health"))
                .run(context -> assertThat(context)
                        .hasSingleBean(Memory.class)
                        .doesNotHaveBean(ConfiguredModels.Framework.class)
                        .doesNotHaveBean("hotmemoryAdvisor")
                        .doesNotHaveBean("hotmemoryHealthIndicator"));
    }

    @ParameterizedTest(name = "from a URL: {0}")
    @CsvSource({"true", "false"})
    void postgresIsReachedThroughAUrlOrTheApplicationsConnections(boolean fromUrl) {
        String schema = TestServer.newName();
        ApplicationContextRunner connected = fromUrl
                ? runner().withPropertyValues("hotmemory.postgres.url=" + TestServer.url())
                : runner().withPropertyValues("hotmemory.backend=postgres")
                        .withBean(ConnectionFactory.class, () -> ConnectionFactories.get(TestServer.url()));
        try {
            connected
                    .withPropertyValues("hotmemory.postgres.schema=" + schema, "hotmemory.postgres.cache-size=1MB")
                    .run(context -> {
                        context.getBean(Memory.class)
                                .remember(ANA, Fact.of("The pump is blue"))
                                .block();

                        assertThat(health(context)).isEqualTo(Status.UP);
                        assertThat(TestServer.sql(TestServer.url(), "select content from " + schema + ".records"))
                                .containsExactly("The pump is blue");
                    });
        } finally {
            TestServer.dropSchema(schema);
        }
    }

    private ApplicationContextRunner runner() {
        return new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(HotmemoryAutoConfiguration.class))
                .withPropertyValues("hotmemory.embedded.path=" + folder.resolve("memory.db"));
    }

    private static List<Written> extractOneTurn(ApplicationContext context) {
        Memory memory = context.getBean(Memory.class);
        return memory.capture(ANA, Mono.just(Turn.of("c", "1", "user", "Blue pump", Instant.EPOCH)))
                .then(memory.extractPending(ANA))
                .subscribeOn(Schedulers.parallel())
                .block();
    }

    private static Status health(ApplicationContext context) {
        return context.getBean(ReactiveHealthIndicator.class).health().block().getStatus();
    }

    private static EmbeddingModel embeddingModel(String name) {
        return new EmbeddingModel() {
            @Override
            public EmbeddingResponse call(EmbeddingRequest request) {
                List<String> texts = request.getInstructions();
                return new EmbeddingResponse(
                        IntStream.range(0, texts.size())
                                .mapToObj(i -> new Embedding(vectorOf(texts.get(i), 4), i))
                                .toList(),
                        new EmbeddingResponseMetadata(name, new EmptyUsage()));
            }

            @Override
            public float[] embed(Document document) {
                return embed(document.getText());
            }
        };
    }

    private static final class Down implements ConnectionFactory {
        @Override
        public Publisher<Connection> create() {
            return Mono.error(new ConnectException("Connection refused"));
        }

        @Override
        public ConnectionFactoryMetadata getMetadata() {
            return () -> "PostgreSQL";
        }
    }
}
