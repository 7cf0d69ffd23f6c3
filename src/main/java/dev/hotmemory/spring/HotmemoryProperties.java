package dev.hotmemory.spring;

import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code hotmemory.*} properties.
 *
 * @param backend Where records are stored, unless there is a Backend bean. By default, the one whose properties are
 *     set, or else embedded.
 * @param zone Zone of the dates that the extractor and the block see.
 */
@ConfigurationProperties("hotmemory")
public record HotmemoryProperties(
        @Nullable BackendType backend,
        @DefaultValue("UTC") ZoneId zone,
        @DefaultValue Embedded embedded,
        @DefaultValue Postgres postgres,
        @DefaultValue Hotdata hotdata,
        @DefaultValue EmbedderSettings embedder,
        @DefaultValue ExtractorSettings extractor,
        @DefaultValue Chat chat) {

    public enum BackendType {
        EMBEDDED,
        IN_MEMORY,
        POSTGRES,
        HOTDATA
    }

    public enum ModelType {
        /** The server at the base URL if there is one, or else a Spring AI or LangChain4j bean, or else none. */
        AUTO,
        NONE,
        /** In this process. For the embedder only. */
        LOCAL,
        OPENAI,
        SPRING_AI,
        LANGCHAIN4J
    }

    /**
     * The embedded backend.
     *
     * @param path Database file.
     * @param cacheSize Most heap for search indexes. Defaults to a quarter of the maximum.
     */
    public record Embedded(
            @DefaultValue("hotmemory.db") String path,
            @Nullable DataSize cacheSize) {}

    /**
     * The Postgres backend.
     *
     * @param url R2DBC URL. Without one, the application's ConnectionFactory bean is used.
     * @param schema Schema that holds the memory and nothing else.
     * @param cacheSize Most heap for search indexes. Defaults to a quarter of the maximum; with 0 the server does every search.
     */
    public record Postgres(
            @Nullable String url,
            @DefaultValue("hotmemory") String schema,
            @Nullable DataSize cacheSize) {
        @Override
        public String toString() {
            return "Postgres[" + schema + "]";
        }
    }

    /**
     * The Hotdata backend.
     *
     * @param name Name of the database, which is created if there is none.
     * @param apiKey API key. Defaults to HOTDATA_API_KEY.
     * @param workspace Workspace. Defaults to HOTDATA_WORKSPACE, or else the key's first.
     * @param url Address of the service. Defaults to HOTDATA_API_URL, or else Hotdata's own.
     */
    public record Hotdata(
            @Nullable String name,
            @Nullable String apiKey,
            @Nullable String workspace,
            @Nullable String url) {
        @Override
        public String toString() {
            return "Hotdata[" + name + "]";
        }
    }

    /**
     * The embedder.
     *
     * @param type Kind of embedder, unless there is an Embedder bean.
     * @param baseUrl URL of an OpenAI-compatible server, up to its version, such as "http://localhost:11434/v1".
     * @param apiKey API key of that server.
     * @param model Name of the model. A store refuses to open with another.
     * @param dimensions Size of the model's vectors.
     * @param batchSize Most texts in one request.
     */
    public record EmbedderSettings(
            @DefaultValue("auto") ModelType type,
            @Nullable String baseUrl,
            @Nullable String apiKey,
            @Nullable String model,
            @Nullable Integer dimensions,
            @DefaultValue("256") int batchSize) {
        @Override
        public String toString() {
            return "EmbedderSettings[" + type + ", " + model + "]";
        }
    }

    /**
     * The extractor.
     *
     * @param type Kind of extractor, unless there is an Extractor bean.
     * @param baseUrl URL of an OpenAI-compatible server, up to its version, such as "http://localhost:11434/v1".
     * @param apiKey API key of that server.
     * @param model Name of the chat model on that server.
     * @param contextTokens Tokens that a prompt and its answer may take together.
     */
    public record ExtractorSettings(
            @DefaultValue("auto") ModelType type,
            @Nullable String baseUrl,
            @Nullable String apiKey,
            @Nullable String model,
            @DefaultValue("4096") int contextTokens) {
        @Override
        public String toString() {
            return "ExtractorSettings[" + type + ", " + model + "]";
        }
    }

    /**
     * The recall before a chat.
     *
     * @param limit Most facts, and most turns, in the block.
     * @param budget Most characters in the block.
     * @param timeout How long a chat waits for the memory before it goes on without.
     */
    public record Chat(
            @DefaultValue("10") int limit,
            @DefaultValue("2000") int budget,
            @DefaultValue("5s") Duration timeout) {}
}
