package dev.hotmemory.model.openai;

import dev.hotmemory.internal.http.ScriptedServer;
import dev.hotmemory.internal.http.ScriptedServer.Received;
import dev.hotmemory.internal.http.ScriptedServer.Reply;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;

/** Replies in OpenAI's form, for a {@link ScriptedServer}. */
public final class ModelServer {
    private ModelServer() {}

    /** The same text always gets the same vector, and no other text does. */
    public static float[] vectorOf(String text, int dimensions) {
        var random = new Random(text.hashCode());
        float[] vector = new float[dimensions];
        for (int i = 0; i < dimensions; i++) {
            vector[i] = (float) random.nextGaussian();
        }
        return vector;
    }

    public static List<String> inputs(Received request) {
        return request.json()
                .path("input")
                .valueStream()
                .map(JsonNode::asString)
                .toList();
    }

    public static String userMessage(Received request) {
        return request.json().at("/messages/1/content").asString();
    }

    public static Reply embeddings(Received request, int dimensions) {
        List<String> texts = inputs(request);
        return data(IntStream.range(0, texts.size())
                .mapToObj(i -> item(i, base64(vectorOf(texts.get(i), dimensions))))
                .toList());
    }

    public static Reply data(List<?> items) {
        return Reply.json(200, Map.of("data", items, "usage", Map.of("prompt_tokens", items.size())));
    }

    public static Map<String, Object> item(int index, Object embedding) {
        return Map.of("index", index, "embedding", embedding);
    }

    public static Reply completion(String content) {
        return completion(Map.of("content", content), "stop");
    }

    public static Reply completion(Map<String, ?> message, String finishReason) {
        return Reply.json(
                200,
                Map.of(
                        "choices", List.of(Map.of("message", message, "finish_reason", finishReason)),
                        "usage", Map.of("prompt_tokens", 70, "completion_tokens", 9)));
    }

    public static Reply error(int status, String code, String message) {
        return Reply.json(status, Map.of("error", Map.of("code", code, "type", "error", "message", message)));
    }

    private static String base64(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(vector);
        return Base64.getEncoder().encodeToString(bytes.array());
    }
}
