package dev.hotmemory.spring;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.Blocking;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.LanguageModel;
import java.util.Comparator;
import java.util.List;
import org.springframework.ai.chat.messages.SystemMessage;
import org.springframework.ai.chat.messages.UserMessage;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.util.ClassUtils;

/** Adapts Spring AI's models. They block, so they run as {@link Blocking} describes. */
public final class SpringAiModels {
    private SpringAiModels() {}

    /** A store keeps {@code name} and {@code dimensions}, and refuses to open with others. */
    public static BatchingEmbedder embedder(EmbeddingModel model, String name, int dimensions) {
        return Blocking.embedder(
                name,
                dimensions,
                texts -> model.embedForResponse(texts).getResults().stream()
                        .sorted(Comparator.comparing(Embedding::getIndex))
                        .map(Embedding::getOutput)
                        .toList());
    }

    /** Blocks for one request, to learn the model's name and size. */
    public static BatchingEmbedder embedder(EmbeddingModel model) {
        EmbeddingResponse probe = model.embedForResponse(List.of("probe"));
        String name = probe.getMetadata().getModel();
        return embedder(
                model,
                name.isBlank() ? ClassUtils.getUserClass(model).getName() : name,
                probe.getResult().getOutput().length);
    }

    public static ChatExtractor extractor(ChatModel model) {
        return ChatExtractor.of(languageModel(model));
    }

    public static LanguageModel languageModel(ChatModel model) {
        return Blocking.languageModel(request -> {
            var prompt = new Prompt(new SystemMessage(request.instructions()), new UserMessage(request.input()));
            List<Generation> results = model.call(prompt).getResults();
            if (results.isEmpty()) {
                return LanguageModel.Reply.of("");
            }
            Generation answer = results.get(results.size() - 1); // Some providers put reasoning first.
            return new LanguageModel.Reply(
                    requireNonNullElse(answer.getOutput().getText(), ""),
                    LanguageModel.Ending.of(answer.getMetadata().getFinishReason()));
        });
    }
}
