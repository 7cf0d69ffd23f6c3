package dev.hotmemory.spring;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.ai.chat.model.ToolContext;
import org.springframework.ai.chat.prompt.ChatOptions;
import org.springframework.ai.model.tool.ToolCallingChatOptions;
import org.springframework.ai.tool.ToolCallback;
import org.springframework.ai.tool.definition.ToolDefinition;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;

/** A tool that takes one text and works in a scope that the application chose. */
final class MemoryTool implements ToolCallback {
    private final ToolDefinition definition;
    private final BiFunction<Scope, String, Mono<String>> action;
    private final @Nullable Scope scope;

    private MemoryTool(
            ToolDefinition definition, BiFunction<Scope, String, Mono<String>> action, @Nullable Scope scope) {
        this.definition = definition;
        this.action = action;
        this.scope = scope;
    }

    static List<ToolCallback> all(ChatBridge bridge) {
        return List.of(
                of(
                        "remember",
                        "Saves one fact to long-term memory. Give a statement that stands alone, with absolute dates.",
                        (scope, text) -> bridge.remember(scope, Fact.of(text).withActor("assistant"))
                                .map(written -> written.outcome() == Written.Outcome.OUTDATED
                                        ? "Not saved: this fact has been corrected since."
                                        : "Saved.")),
                of(
                        "recall",
                        "Searches long-term memory. Give a question or keywords.",
                        (scope, text) ->
                                bridge.recall(scope, text).map(block -> block.isEmpty() ? "Nothing found." : block)));
    }

    private static MemoryTool of(String name, String description, BiFunction<Scope, String, Mono<String>> action) {
        String schema = """
                {"type":"object","properties":{"text":{"type":"string"}},"required":["text"],"additionalProperties":false}""";
        return new MemoryTool(
                ToolDefinition.builder()
                        .name(name)
                        .description(description)
                        .inputSchema(schema)
                        .build(),
                action,
                null);
    }

    /** Ties our tools to a request's scope. Not through the tool context, which MCP tools send to their servers. */
    static @Nullable ChatOptions bind(@Nullable ChatOptions options, Scope scope) {
        if (!(options instanceof ToolCallingChatOptions calling)) {
            return options;
        }
        List<ToolCallback> tools = requireNonNullElse(calling.getToolCallbacks(), List.of());
        if (tools.stream().noneMatch(MemoryTool.class::isInstance)) {
            return options;
        }
        return calling.mutate()
                .toolCallbacks(tools.stream()
                        .map(tool -> tool instanceof MemoryTool ours
                                ? new MemoryTool(ours.definition, ours.action, scope)
                                : tool)
                        .toList())
                .build();
    }

    @Override
    public ToolDefinition getToolDefinition() {
        return definition;
    }

    @Override
    public String call(String arguments) {
        return call(arguments, null);
    }

    @Override
    public String call(String arguments, @Nullable ToolContext context) {
        Scope in = scope != null
                ? scope
                : ChatBridge.requireScope(
                        context == null ? null : context.getContext().get(ChatBridge.SCOPE));
        String text = textOf(arguments);
        if (Text.isBlank(text)) {
            return "Give a JSON object with a string \"text\".";
        }
        return action.apply(in, text).blockOptional().orElse("The memory is unavailable.");
    }

    private static String textOf(String arguments) {
        try {
            return Json.MAPPER.readTree(arguments).path("text").asString("");
        } catch (JacksonException e) { // The model can try again.
            return "";
        }
    }
}
