package dev.hotmemory.spring;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.Memory;
import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Scope;
import java.util.List;
import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.tool.ToolCallback;
import reactor.core.publisher.Flux;
import reactor.util.context.Context;

/**
 * Gives a {@code ChatClient} long-term memory. It recalls before the model is called, and captures the user's message
 * and the finished reply afterwards, without delaying either. A stream holds no thread while it waits for the memory.
 *
 * <p>Every request needs a {@link Scope} under {@link #SCOPE}, as an advisor parameter or, for a stream, in the Reactor
 * context. One with none fails with {@link RefusedException}.
 */
public final class HotmemoryAdvisor implements CallAdvisor, StreamAdvisor {
    public static final String SCOPE = ChatBridge.SCOPE;
    /** Optional: names the conversation. It is the key that Spring AI's chat memory uses. */
    public static final String CONVERSATION = "chat_memory_conversation_id";
    /** Optional: names the exchange, so that a request that is sent again is captured once. */
    public static final String EXCHANGE = "hotmemory.exchange";

    private final ChatBridge bridge;

    public HotmemoryAdvisor(Memory memory) {
        this(ChatBridge.of(memory));
    }

    public HotmemoryAdvisor(ChatBridge bridge) {
        this.bridge = requireNonNull(bridge, "bridge");
    }

    /**
     * The tools {@code remember} and {@code recall}. They work in the scope of the advised request, or else in the one
     * under {@link #SCOPE} in the tool context; the model cannot name one.
     */
    public List<ToolCallback> tools() {
        return MemoryTool.all(bridge);
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        var exchange = new Exchange(bridge, request, Context.empty());
        try {
            ChatClientResponse response = requireNonNull(exchange.recall().block())
                    .addTo(chain.copy(this))
                    .nextCall(exchange.request());
            exchange.heard(response);
            exchange.finish();
            return response;
        } finally {
            exchange.abandon();
        }
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return Flux.deferContextual(context -> {
            var exchange = new Exchange(bridge, request, context);
            // Not doFinally: the capture must be under way before the caller hears the end and closes the memory.
            return exchange.recall()
                    .flatMapMany(block -> block.addTo(chain.copy(this)).nextStream(exchange.request()))
                    .doOnNext(exchange::heard)
                    .doOnComplete(exchange::finish)
                    .doOnError(error -> exchange.abandon())
                    .doOnCancel(exchange::abandon);
        });
    }

    @Override
    public String getName() {
        return "hotmemory";
    }

    /** Before the tool loop, so that it recalls once, and before advisors that rewrite the user's message. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE + 250;
    }
}
