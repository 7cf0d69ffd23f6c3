package dev.hotmemory.spring;

import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import reactor.core.publisher.Flux;

/** Makes the queued tool calls, then answers as it was told to, and keeps the prompts. */
final class ScriptedChatModel implements ChatModel {
    private final List<Prompt> prompts = new CopyOnWriteArrayList<>();
    private final Queue<ChatResponse> toolCalls = new ConcurrentLinkedQueue<>();
    private volatile Function<Prompt, Flux<ChatResponse>> answer = prompt -> Flux.empty();

    static ChatResponse text(String text) {
        return new ChatResponse(List.of(new Generation(new AssistantMessage(text))));
    }

    ScriptedChatModel calls(String tool, String arguments) {
        var call = new AssistantMessage.ToolCall("call-" + toolCalls.size(), "function", tool, arguments);
        toolCalls.add(new ChatResponse(List.of(new Generation(
                AssistantMessage.builder().content("").toolCalls(List.of(call)).build()))));
        return this;
    }

    ScriptedChatModel says(String... chunks) {
        return otherwise(prompt -> Flux.just(chunks).map(ScriptedChatModel::text));
    }

    ScriptedChatModel otherwise(Function<Prompt, Flux<ChatResponse>> answer) {
        this.answer = answer;
        return this;
    }

    List<Prompt> prompts() {
        return prompts;
    }

    @Override
    public ChatOptions getOptions() {
        return ToolCallingChatOptions.builder().build();
    }

    @Override
    public ChatResponse call(Prompt prompt) {
        return stream(prompt)
                .reduce((a, b) -> text(a.getResult().getOutput().getText()
                        + b.getResult().getOutput().getText()))
                .block();
    }

    @Override
    public Flux<ChatResponse> stream(Prompt prompt) {
        prompts.add(prompt);
        ChatResponse call = toolCalls.poll();
        return call == null ? answer.apply(prompt) : Flux.just(call);
    }
}
