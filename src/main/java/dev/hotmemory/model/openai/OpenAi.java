package dev.hotmemory.model.openai;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.LanguageModel;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A server with OpenAI's API. It is immutable, does no I/O until a model is called, and has nothing to close. Calls
 * hold no thread while they wait, and signal on the parallel scheduler.
 */
public final class OpenAi {
    private final URI baseUrl;
    private final @Nullable String apiKey;
    private final Duration timeout;
    private final MeterRegistry registry;

    private OpenAi(URI baseUrl, @Nullable String apiKey, Duration timeout, MeterRegistry registry) {
        this.baseUrl = baseUrl;
        this.apiKey = apiKey;
        this.timeout = timeout;
        this.registry = registry;
    }

    /** Takes the URL up to the version: {@code https://api.openai.com/v1} or {@code http://localhost:11434/v1}. */
    public static OpenAi at(String baseUrl) {
        return new OpenAi(
                Request.address(baseUrl, "model's base URL"),
                null,
                Duration.ofMinutes(3),
                new CompositeMeterRegistry());
    }

    /** Sent as a bearer token. By default none is. */
    public OpenAi withApiKey(String key) {
        return new OpenAi(baseUrl, Request.headerValue(key, "API key"), timeout, registry);
    }

    /** The time for one request with all its retries. The default is 3 minutes, in which a local model can load. */
    public OpenAi withTimeout(Duration timeout) {
        return new OpenAi(baseUrl, apiKey, requireNonNull(timeout), registry);
    }

    /** Where {@code hotmemory.model.tokens} is counted. By default, nowhere. */
    public OpenAi withMeterRegistry(MeterRegistry registry) {
        return new OpenAi(baseUrl, apiKey, timeout, requireNonNull(registry));
    }

    /** An embedder for a model whose vectors have this size, such as 1,536 for {@code text-embedding-3-small}. */
    public BatchingEmbedder embedder(String model, int dimensions) {
        return BatchingEmbedder.of(model, dimensions, new Embeddings(endpoint("embeddings", model), dimensions, false));
    }

    /** An embedder that asks the server to shorten the model's vectors to this size. Not every model can. */
    public BatchingEmbedder shortenedEmbedder(String model, int dimensions) {
        return BatchingEmbedder.of(model, dimensions, new Embeddings(endpoint("embeddings", model), dimensions, true));
    }

    public ChatExtractor extractor(String model) {
        return ChatExtractor.of(languageModel(model, Map.of()));
    }

    /**
     * A chat model, for {@link ChatExtractor#of}.
     *
     * @param fields added to each request, such as {@code temperature}, {@code reasoning_effort} or the server's name
     *     for the output limit. None is sent unasked, since each is refused by some model.
     */
    public LanguageModel languageModel(String model, Map<String, ?> fields) {
        return new Completions(endpoint("chat/completions", model), Json.copyOf(fields));
    }

    private Endpoint endpoint(String path, String model) {
        RefusedException.require(!Text.isBlank(model), "A model needs a name");
        String query = baseUrl.getRawQuery() == null ? "" : "?" + baseUrl.getRawQuery();
        URI uri = URI.create(baseUrl.getScheme() + "://" + baseUrl.getRawAuthority()
                + baseUrl.getRawPath().replaceFirst("/+$", "") + "/" + path + query);
        Request post = Request.of("POST", uri, timeout);
        return new Endpoint(
                apiKey == null ? post : post.withHeader("Authorization", "Bearer " + apiKey), model, registry);
    }
}
