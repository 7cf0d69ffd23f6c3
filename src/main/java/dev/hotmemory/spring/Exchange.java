package dev.hotmemory.spring;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.value.Scope;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.messages.Message;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Mono;
import reactor.util.context.ContextView;

/** One advised request and its reply. It is captured once, however it ends. */
final class Exchange {
    private final ChatBridge bridge;
    private final ChatClientRequest request;
    private final Scope scope;
    private final ChatBridge.Capture capture;
    private final StringBuilder reply = new StringBuilder();
    private final AtomicBoolean ended = new AtomicBoolean();

    Exchange(ChatBridge bridge, ChatClientRequest request, ContextView context) {
        Function<String, Optional<Object>> parameter =
                key -> Optional.ofNullable(request.context().get(key)).or(() -> context.getOrEmpty(key));
        this.bridge = bridge;
        this.request = request;
        this.scope =
                ChatBridge.requireScope(parameter.apply(HotmemoryAdvisor.SCOPE).orElse(null));
        this.capture = bridge.startCapture(
                scope,
                parameter.apply(HotmemoryAdvisor.CONVERSATION).orElse("default").toString(),
                parameter.apply(HotmemoryAdvisor.EXCHANGE).map(Object::toString).orElseGet(Exchange::newId));
    }

    Mono<BlockAdvisor> recall() {
        return bridge.recall(scope, textOf(request.prompt().getUserMessage()))
                .defaultIfEmpty("")
                .map(BlockAdvisor::new);
    }

    /** The request, with the memory's tools tied to its scope. */
    ChatClientRequest request() {
        Prompt prompt = request.prompt();
        return request.mutate()
                .prompt(new Prompt(prompt.getInstructions(), MemoryTool.bind(prompt.getOptions(), scope)))
                .build();
    }

    void heard(ChatClientResponse chunk) {
        Optional.ofNullable(chunk.chatResponse())
                .map(ChatResponse::getResult)
                .map(Generation::getOutput)
                .ifPresent(message -> reply.append(textOf(message)));
    }

    void finish() {
        end(reply.toString());
    }

    /** Keeps what the user said. Half a reply could say the opposite of the whole one. */
    void abandon() {
        end("");
    }

    private void end(String answer) {
        if (!ended.compareAndSet(false, true)) {
            return;
        }
        // After a tool's result, the user's message is from an earlier request.
        if (request.prompt().getLastUserOrToolResponseMessage() instanceof UserMessage question) {
            capture.add("user", textOf(question));
        }
        capture.add("assistant", answer);
        capture.end();
    }

    private static String textOf(Message message) {
        return requireNonNullElse(message.getText(), "");
    }

    /** {@code UUID.randomUUID()} reads a device, which an event loop must not. */
    private static String newId() {
        return Long.toString(System.currentTimeMillis(), 36) + "-"
                + HexFormat.of().toHexDigits(ThreadLocalRandom.current().nextLong());
    }
}
