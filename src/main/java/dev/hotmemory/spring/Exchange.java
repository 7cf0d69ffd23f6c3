package dev.hotmemory.spring;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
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
    private final Turn question;
    private final String id;
    private final StringBuilder reply = new StringBuilder();
    private final AtomicBoolean captured = new AtomicBoolean();

    Exchange(ChatBridge bridge, ChatClientRequest request, ContextView context) {
        Function<String, Optional<Object>> parameter =
                key -> Optional.ofNullable(request.context().get(key)).or(() -> context.getOrEmpty(key));
        this.bridge = bridge;
        this.request = request;
        this.scope =
                ChatBridge.requireScope(parameter.apply(HotmemoryAdvisor.SCOPE).orElse(null));
        this.id =
                parameter.apply(HotmemoryAdvisor.EXCHANGE).map(Object::toString).orElseGet(Exchange::newId);
        this.question = Turn.of(
                parameter.apply(HotmemoryAdvisor.CONVERSATION).orElse("default").toString(),
                id + ":user",
                "user",
                requireNonNullElse(request.prompt().getUserMessage().getText(), ""),
                bridge.now());
    }

    /**
     * The request with the recalled block.
     *
     * @param storedLater whether an advisor further in will store the user's message as history
     */
    Mono<ChatClientRequest> advised(boolean storedLater) {
        return bridge.recall(scope, question.text()).defaultIfEmpty("").map(block -> {
            List<Message> messages = new ArrayList<>(request.prompt().getInstructions());
            if (!block.isEmpty()) {
                UserMessage user = request.prompt().getUserMessage();
                int at = messages.lastIndexOf(user);
                if (storedLater) {
                    messages.add(at, new UserMessage(block));
                } else { // Preferred, since some models refuse two user messages in a row.
                    messages.set(
                            at,
                            user.mutate().text(block + "\n\n" + question.text()).build());
                }
            }
            return request.mutate()
                    .prompt(new Prompt(
                            messages, MemoryTool.bind(request.prompt().getOptions(), scope)))
                    .build();
        });
    }

    void heard(ChatClientResponse chunk) {
        Optional.ofNullable(chunk.chatResponse())
                .map(ChatResponse::getResult)
                .map(Generation::getOutput)
                .map(Message::getText)
                .ifPresent(reply::append);
    }

    void finish() {
        capture(Turn.of(question.conversation(), id + ":assistant", "assistant", reply.toString(), bridge.now()));
    }

    /** Keeps what the user said. Half a reply could say the opposite of the whole one. */
    void abandon() {
        capture();
    }

    private void capture(Turn... answer) {
        if (captured.compareAndSet(false, true)) {
            bridge.capture(
                    scope, Stream.concat(Stream.of(question), Stream.of(answer)).toList());
        }
    }

    /** {@link UUID#randomUUID} reads a device, which an event loop must not. */
    private static String newId() {
        var random = ThreadLocalRandom.current();
        return Long.toString(System.currentTimeMillis(), 36) + "-"
                + HexFormat.of().toHexDigits(random.nextLong());
    }
}
