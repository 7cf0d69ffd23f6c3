package dev.hotmemory.langchain4j;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.Blocking;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.LanguageModel;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.message.SystemMessage;
import dev.langchain4j.data.message.UserMessage;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.exception.ContentFilteredException;
import dev.langchain4j.exception.RateLimitException;
import dev.langchain4j.exception.RetriableException;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.chat.response.ChatResponse;
import dev.langchain4j.model.embedding.EmbeddingModel;
import java.util.List;
import java.util.function.Supplier;

/** Adapts LangChain4j's models. They block, so they run as {@link Blocking} describes. */
public final class LangChain4jModels {
    private LangChain4jModels() {}

    /** A store keeps {@code name} and {@code dimensions}, and refuses to open with others. */
    public static BatchingEmbedder embedder(EmbeddingModel model, String name, int dimensions) {
        return Blocking.embedder(name, dimensions, texts -> {
            List<TextSegment> segments = texts.stream().map(TextSegment::from).toList();
            return typed(() -> model.embedAll(segments)).content().stream()
                    .map(Embedding::vector)
                    .toList();
        });
    }

    /** Asks the model for its name and size, for which it may block on one request. */
    public static BatchingEmbedder embedder(EmbeddingModel model) {
        String name = model.modelName();
        return embedder(model, "unknown".equals(name) ? model.getClass().getName() : name, model.dimension());
    }

    public static ChatExtractor extractor(ChatModel model) {
        return ChatExtractor.of(languageModel(model));
    }

    public static LanguageModel languageModel(ChatModel model) {
        return Blocking.languageModel(request -> {
            ChatResponse response = typed(
                    () -> model.chat(SystemMessage.from(request.instructions()), UserMessage.from(request.input())));
            return new LanguageModel.Reply(
                    requireNonNullElse(response.aiMessage().text(), ""),
                    LanguageModel.Ending.of(String.valueOf(response.finishReason())));
        });
    }

    private static <T> T typed(Supplier<T> call) {
        try {
            return call.get();
        } catch (RateLimitException e) { // Its message is the provider's, and may quote the input.
            throw new OverloadedException("The model's rate limit was reached");
        } catch (RetriableException e) {
            throw new UnavailableException(
                    "The model failed with " + e.getClass().getName());
        } catch (ContentFilteredException e) {
            throw new RefusedException("The model's content filter refused the text");
        }
    }
}
