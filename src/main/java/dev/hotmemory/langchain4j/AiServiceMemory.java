package dev.hotmemory.langchain4j;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.Memory;
import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Scope;
import dev.langchain4j.data.message.AiMessage;
import dev.langchain4j.data.message.TextContent;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.observability.api.listener.AiServiceCancelledListener;
import dev.langchain4j.observability.api.listener.AiServiceCompletedListener;
import dev.langchain4j.observability.api.listener.AiServiceErrorListener;
import dev.langchain4j.observability.api.listener.AiServiceListener;
import dev.langchain4j.observability.api.listener.AiServiceRequestIssuedListener;
import dev.langchain4j.observability.api.listener.AiServiceStartedListener;
import dev.langchain4j.rag.content.Content;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.Result;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.WeakHashMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/**
 * Gives a LangChain4j AI service long-term memory. By default a call's {@link Scope} is its invocation parameter
 * {@link ChatBridge#SCOPE}, or else its {@code @MemoryId}. A call with none fails with {@link RefusedException}.
 */
public final class AiServiceMemory {
    private final ChatBridge bridge;
    private final Function<InvocationContext, @Nullable Object> scope;
    /** Weak, because a stream that is abandoned sends no last event. */
    private final Map<UUID, ChatBridge.Capture> captures = Collections.synchronizedMap(new WeakHashMap<>());

    private AiServiceMemory(ChatBridge bridge, Function<InvocationContext, @Nullable Object> scope) {
        this.bridge = requireNonNull(bridge, "bridge");
        this.scope = scope;
    }

    public static AiServiceMemory of(Memory memory) {
        return of(ChatBridge.of(memory));
    }

    public static AiServiceMemory of(ChatBridge bridge) {
        return new AiServiceMemory(
                bridge, call -> call.invocationParameters().getOrDefault(ChatBridge.SCOPE, call.chatMemoryId()));
    }

    /** Finds a call's scope another way. It runs on whichever thread LangChain4j uses, so it must read only the call. */
    public AiServiceMemory withScope(Function<InvocationContext, Scope> scope) {
        return new AiServiceMemory(bridge, scope::apply);
    }

    /** Sets the {@link #retriever()} and the {@link #listeners()}, and keeps the block out of the chat history. */
    public <T> AiServices<T> addTo(AiServices<T> service) {
        return service.contentRetriever(retriever())
                .storeRetrievedContentInChatMemory(false)
                .registerListeners(listeners());
    }

    /** Retrieves the block as one content, or none. {@code retrieveAsync} holds no thread while it waits. */
    public ContentRetriever retriever() {
        return new ContentRetriever() {
            @Override
            public List<Content> retrieve(Query query) {
                return requireNonNull(recall(query).block());
            }

            @Override
            public CompletableFuture<List<Content>> retrieveAsync(Query query) {
                return Mono.defer(() -> recall(query)).toFuture();
            }
        };
    }

    /**
     * Capture the user's own message once it has passed the input guardrails and goes to the model, and a text reply
     * once it is complete. Neither delays the call.
     */
    public List<AiServiceListener<?>> listeners() {
        AiServiceStartedListener started = event -> capture(event.invocationContext());
        AiServiceRequestIssuedListener asked = event -> capture(event.invocationContext())
                .add("user", textOf(event.invocationContext().originalUserMessage()));
        AiServiceCompletedListener answered = event -> {
            capture(event.invocationContext())
                    .add("assistant", textOf(event.result().orElse("")));
            end(event.invocationContext());
        };
        AiServiceErrorListener failed = event -> end(event.invocationContext());
        AiServiceCancelledListener cancelled = event -> end(event.invocationContext());
        return List.of(started, asked, answered, failed, cancelled);
    }

    private Mono<List<Content>> recall(Query query) {
        InvocationContext call =
                query.metadata() == null ? null : query.metadata().invocationContext();
        return bridge.recall(ChatBridge.requireScope(call == null ? null : scope.apply(call)), query.text())
                .filter(block -> !block.isEmpty())
                .map(block -> List.of(Content.from(block)))
                .defaultIfEmpty(List.of());
    }

    private ChatBridge.Capture capture(InvocationContext call) {
        Scope in = ChatBridge.requireScope(scope.apply(call));
        String conversation = call.chatMemoryId() instanceof Scope ? "default" : String.valueOf(call.chatMemoryId());
        return captures.computeIfAbsent(
                call.invocationId(), id -> bridge.startCapture(in, conversation, id.toString()));
    }

    private void end(InvocationContext call) {
        Optional.ofNullable(captures.remove(call.invocationId())).ifPresent(ChatBridge.Capture::end);
    }

    private static String textOf(@Nullable Object value) {
        if (value instanceof UserMessage message) {
            return message.contents().stream()
                    .filter(TextContent.class::isInstance)
                    .map(content -> ((TextContent) content).text())
                    .collect(Collectors.joining("\n"));
        }
        if (value instanceof Result<?> result) {
            return textOf(result.content());
        }
        if (value instanceof ChatResponse response) {
            return textOf(response.aiMessage());
        }
        if (value instanceof AiMessage message) {
            return textOf(message.text());
        }
        return value instanceof String text ? text : "";
    }
}
