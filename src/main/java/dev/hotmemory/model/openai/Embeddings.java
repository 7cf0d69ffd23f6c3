package dev.hotmemory.model.openai;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.text.Floats;
import dev.hotmemory.model.internal.Replies;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** One request to {@code /embeddings}. */
final class Embeddings implements Function<List<String>, Mono<List<float[]>>> {
    private final Endpoint endpoint;
    private final int dimensions;
    private final boolean shorten;

    Embeddings(Endpoint endpoint, int dimensions, boolean shorten) {
        this.endpoint = endpoint;
        this.dimensions = dimensions;
        this.shorten = shorten;
    }

    @Override
    public Mono<List<float[]>> apply(List<String> texts) {
        Map<String, Object> fields = new LinkedHashMap<>(Map.of("input", texts, "encoding_format", "base64"));
        if (shorten) {
            fields.put("dimensions", dimensions);
        }
        return endpoint.post(fields).map(reply -> inOrder(reply.path("data"), texts.size()));
    }

    private List<float[]> inOrder(JsonNode data, int count) {
        if (!data.isArray() || data.size() != count) {
            throw Replies.unreadable("it does not have one vector for each text");
        }
        float[][] vectors = new float[count][];
        for (JsonNode item : data) {
            int index = item.path("index").isInt() ? item.path("index").intValue() : -1;
            if (index < 0 || index >= count || vectors[index] != null) {
                throw Replies.unreadable("it does not have each index exactly once");
            }
            vectors[index] = checked(decode(item.path("embedding")));
        }
        return List.of(vectors);
    }

    /** Some servers send numbers whatever was asked for. */
    private static float[] decode(JsonNode embedding) {
        if (embedding.isArray()) {
            float[] vector = new float[embedding.size()];
            for (int i = 0; i < vector.length; i++) {
                vector[i] = embedding.get(i).floatValue(Float.NaN);
            }
            return vector;
        }
        try {
            return Floats.of(Base64.getDecoder().decode(embedding.asString("")));
        } catch (IllegalArgumentException e) {
            throw Replies.unreadable("a vector is not base64");
        }
    }

    private float[] checked(float[] vector) {
        if (vector.length != dimensions) {
            throw new UnavailableException(
                    "The model gives " + vector.length + " dimensions, but the embedder is set to " + dimensions);
        }
        double squares = 0;
        for (float value : vector) {
            squares += (double) value * value;
        }
        if (squares == 0 || !Double.isFinite(squares)) { // One odd text can cause this, so only it should fail.
            throw new RefusedException("The model gave a text a vector that is zero or not finite");
        }
        return vector;
    }
}
