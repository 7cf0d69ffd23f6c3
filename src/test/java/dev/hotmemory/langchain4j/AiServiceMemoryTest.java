package dev.hotmemory.langchain4j;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.chat.Captured;
import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.invocation.InvocationParameters;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.StreamingChatModel;
import dev.langchain4j.model.chat.request.ChatRequest;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.chat.response.StreamingChatResponseHandler;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.FinishReason;
import dev.langchain4j.model.output.Response;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.Result;
import dev.langchain4j.service.TokenStream;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

@Timeout(30)
class AiServiceMemoryTest {
    private static final Scope ANA = Scope.of("acme", "ana");

    interface Assistant {
        String chat(@MemoryId Object id, @dev.langchain4j.service.UserMessage String text);

        Result<String> chatWith(@dev.langchain4j.service.UserMessage String text, InvocationParameters parameters);

        CompletableFuture<String> chatLater(@MemoryId Object id, @dev.langchain4j.service.UserMessage String text);

        TokenStream stream(@MemoryId Object id, @dev.langchain4j.service.UserMessage String text);
    }

    private final List<ChatRequest> requests = new CopyOnWriteArrayList<>();
    private final Memory memory = Memory.builder(EmbeddedBackend.inMemory()).build();
    private volatile ChatResponse response = response("An aisle.", FinishReason.STOP);
    private volatile boolean streamEnds = true;

    private final ChatModel model = new ChatModel() {
        @Override
        public ChatResponse doChat(ChatRequest request) {
            requests.add(request);
            return response;
        }

        @Override
        public CompletableFuture<ChatResponse> doChatAsync(ChatRequest request) {
            return CompletableFuture.completedFuture(doChat(request));
        }
    };

    private final StreamingChatModel streamingModel = new StreamingChatModel() {
        @Override
        public void doChat(ChatRequest request, StreamingChatResponseHandler handler) {
            handler.onPartialResponse("An ");
            if (streamEnds) {
                handler.onCompleteResponse(model.doChat(request));
            }
        }
    };

    @BeforeEach
    void seed() {
        memory.remember(ANA, Fact.of("Prefers aisle seats")).block();
        memory.remember(Scope.of("acme", "bob"), Fact.of("Prefers window seats"))
                .block();
    }

    @AfterEach
    void close() {
        memory.close().block();
    }

    @Test
    void eachRequestHasOneBlockAndOnlyWhatWasSaidIsCaptured() {
        Assistant assistant = assistant(AiServiceMemory.of(memory));

        for (int i = 0; i < 3; i++) {
            assistant.chat(ANA, "Which seats?");
        }

        assertThat(requests)
                .hasSize(3)
                .allSatisfy(request -> assertThat(request.messages().toString())
                        .containsOnlyOnce("<memory>")
                        .contains("Prefers aisle seats")
                        .doesNotContain("window"));
        assertThat(Captured.turns(memory, ANA, 6))
                .hasSize(6)
                .containsOnly("user: Which seats?", "assistant: An aisle.");
    }

    @Test
    void anAsyncRetrievalBlocksNoEventLoop() {
        AiServiceMemory longTerm = AiServiceMemory.of(memory);
        // Only the retrieval runs there, because LangChain4j reads a device for each call's id.
        var onEventLoop = new ContentRetriever() {
            @Override
            public List<Content> retrieve(Query query) {
                throw new AssertionError("An async call must not retrieve by blocking");
            }

            @Override
            public CompletableFuture<List<Content>> retrieveAsync(Query query) {
                return Mono.fromFuture(() -> longTerm.retriever().retrieveAsync(query))
                        .subscribeOn(Schedulers.parallel())
                        .toFuture();
            }
        };

        String answer = AiServices.builder(Assistant.class)
                .chatModel(model)
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(20))
                .contentRetriever(onEventLoop)
                .registerListeners(longTerm.listeners())
                .build()
                .chatLater(ANA, "Which seats?")
                .join();

        assertThat(answer).isEqualTo("An aisle.");
        assertThat(lastUserMessage()).contains("Prefers aisle seats");
        assertThat(Captured.turns(memory, ANA, 2)).containsExactly("user: Which seats?", "assistant: An aisle.");
    }

    @Test
    void aStreamIsCapturedWholeOrAsItsQuestionAlone() {
        Assistant assistant = assistant(AiServiceMemory.of(memory));

        assistant.stream(ANA, "Which seats?")
                .onPartialResponse(chunk -> {})
                .ignoreErrors()
                .start();
        streamEnds = false;
        assistant.stream(ANA, "Our depot closes at four")
                .onPartialResponse(chunk -> {})
                .ignoreErrors()
                .start();

        assertThat(Captured.turns(memory, ANA, 3))
                .containsExactly("user: Which seats?", "assistant: An aisle.", "user: Our depot closes at four");
    }

    @Test
    void theScopeCanBeAParameterOrBeDerived() {
        assistant(AiServiceMemory.of(memory))
                .chatWith("Which seats?", InvocationParameters.from(ChatBridge.SCOPE, ANA));
        assertThat(lastUserMessage()).contains("aisle");
        assertThat(Captured.turns(memory, ANA, 2)).contains("assistant: An aisle.");

        assistant(AiServiceMemory.of(memory).withScope(call -> Scope.of("acme", (String) call.chatMemoryId())))
                .chat("bob", "Which seats?");
        assertThat(lastUserMessage()).contains("window").doesNotContain("aisle");
    }

    @Test
    void anExchangeThatAnEraseOvertakesIsNotStored() {
        Assistant assistant = AiServiceMemory.of(memory)
                .addTo(AiServices.builder(Assistant.class))
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(20))
                .chatModel(new ChatModel() {
                    @Override
                    public ChatResponse doChat(ChatRequest request) {
                        memory.erase(ANA).block();
                        return response;
                    }
                })
                .build();

        assistant.chat(ANA, "Which seats?");
        assistant(AiServiceMemory.of(memory)).chat(ANA, "Hello");

        assertThat(Captured.turns(memory, ANA, 2)).containsExactly("user: Hello", "assistant: An aisle.");
    }

    @Test
    void aCallWithNoScopeIsRefused() {
        Assistant assistant = assistant(AiServiceMemory.of(memory));

        assertThatThrownBy(() -> assistant.chat("acme", "Hi")).isInstanceOf(RefusedException.class);
        assertThatThrownBy(() -> assistant.chatLater("acme", "Hi").join())
                .hasRootCauseInstanceOf(RefusedException.class);
        assertThat(requests).isEmpty();
    }

    @Test
    void theChatGoesOnWhenTheMemoryIsDown() {
        memory.close().block();

        assertThat(assistant(AiServiceMemory.of(memory)).chat(ANA, "Which seats?"))
                .isEqualTo("An aisle.");
        assertThat(lastUserMessage()).isEqualTo("Which seats?");
    }

    @Test
    void aChatModelExtractsAndItsTruncationIsAnError() {
        var extraction =
                new Extraction(List.of(new Extraction.Passage("user: Hi", null, null)), ZoneOffset.UTC, List.of());
        Mono<List<Fact>> facts = LangChain4jModels.extractor(model).extract(extraction);

        response = response("```json\n{\"facts\":[{\"content\":\"Says hi\"}]}\n```", FinishReason.STOP);
        assertThat(facts.block()).extracting(Fact::content).containsExactly("Says hi");
        response = response("{\"facts\":[]}", FinishReason.LENGTH);
        assertThatThrownBy(facts::block).hasMessageContaining("truncated");
    }

    @Test
    void anEmbeddingModelEmbedsAndItsRateLimitMeansNotNow() {
        Embedder embedder = LangChain4jModels.embedder(new EmbeddingModel() {
            @Override
            public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
                if (segments.size() > 2) {
                    throw new RateLimitException("private words");
                }
                return Response.from(segments.stream()
                        .map(segment ->
                                Embedding.from(new float[] {segment.text().length(), 1}))
                        .toList());
            }
        });

        assertThat(embedder.dimensions()).isEqualTo(2);
        assertThat(embedder.embed(List.of("a", "bcd")).block()).containsExactly(new float[] {1, 1}, new float[] {3, 1});
        assertThatThrownBy(embedder.embed(List.of("a", "b", "c"))::block)
                .isInstanceOf(OverloadedException.class)
                .hasNoCause();
    }

    private String lastUserMessage() {
        return UserMessage.findLast(requests.get(requests.size() - 1).messages())
                .orElseThrow()
                .singleText();
    }

    private Assistant assistant(AiServiceMemory longTerm) {
        return longTerm.addTo(AiServices.builder(Assistant.class))
                .chatModel(model)
                .streamingChatModel(streamingModel)
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(20))
                .build();
    }

    private static ChatResponse response(String text, FinishReason reason) {
        return ChatResponse.builder()
                .aiMessage(AiMessage.from(text))
                .finishReason(reason)
                .build();
    }
}
