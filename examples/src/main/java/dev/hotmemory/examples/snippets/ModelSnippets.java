package dev.hotmemory.examples.snippets;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.model.Blocking;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.LanguageModel;
import dev.hotmemory.model.openai.OpenAi;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;

/** The code in docs/models.md. */
final class ModelSnippets {
    private ModelSnippets() {}

    static Memory openAi() {
        OpenAi openAi = OpenAi.at("https://api.openai.com/v1").withApiKey(System.getenv("OPENAI_API_KEY"));
        Memory memory = Memory.builder(EmbeddedBackend.at(Path.of("memory.db")))
                .embedder(openAi.embedder("text-embedding-3-small", 1536))
                .extractor(openAi.extractor("gpt-4.1-mini").withContextTokens(32_000))
                .zone(ZoneId.of("Europe/Lisbon"))
                .build();
        return memory;
    }

    static void ollama(MemoryBuilder builder) {
        OpenAi ollama = OpenAi.at("http://localhost:11434/v1");
        builder.embedder(ollama.embedder("nomic-embed-text", 768).withMaxBatchSize(32))
                .extractor(ChatExtractor.of(ollama.languageModel("qwen3", Map.of("temperature", 0))));
    }

    interface Client {
        List<float[]> embed(List<String> texts);

        String complete(String system, String user);
    }

    static void blocking(MemoryBuilder builder, Client client) {
        LanguageModel model = Blocking.languageModel(
                request -> LanguageModel.Reply.of(client.complete(request.instructions(), request.input())));
        builder.embedder(Blocking.embedder("my-model", 1024, client::embed)).extractor(ChatExtractor.of(model));
    }
}
