package dev.hotmemory.model.openai;

import dev.hotmemory.model.LanguageModel;
import dev.hotmemory.model.internal.Replies;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.util.RawValue;

/** One request to {@code /chat/completions}. */
final class Completions implements LanguageModel {
    private final Endpoint endpoint;
    private final Map<String, Object> usersFields;

    Completions(Endpoint endpoint, Map<String, Object> usersFields) {
        this.endpoint = endpoint;
        this.usersFields = usersFields;
    }

    @Override
    public Mono<Reply> ask(Request request) {
        return Mono.defer(() -> endpoint.post(fields(request))).map(Completions::read);
    }

    private Map<String, Object> fields(Request request) {
        Map<String, Object> schema = Map.of("name", "answer", "strict", true, "schema", new RawValue(request.schema()));
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("response_format", Map.of("type", "json_schema", "json_schema", schema));
        fields.putAll(usersFields);
        fields.put(
                "messages",
                List.of(
                        Map.of("role", "system", "content", request.instructions()),
                        Map.of("role", "user", "content", request.input())));
        return fields;
    }

    private static Reply read(JsonNode completion) {
        JsonNode choice = completion.at("/choices/0");
        if (!choice.path("message").isObject()) {
            throw Replies.unreadable("it is not a chat completion");
        }
        String reason = text(choice.path("finish_reason"));
        if (reason.equals("tool_calls") || reason.equals("function_call")) {
            throw Replies.unreadable("it calls a tool");
        }
        boolean refused = !text(choice.at("/message/refusal")).isEmpty();
        return new Reply(text(choice.at("/message/content")), refused ? Ending.REFUSED : Ending.of(reason));
    }

    private static String text(JsonNode node) {
        return node.isString() ? node.stringValue() : "";
    }
}
