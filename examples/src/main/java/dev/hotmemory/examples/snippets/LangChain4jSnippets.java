package dev.hotmemory.examples.snippets;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.langchain4j.AiServiceMemory;
import dev.hotmemory.langchain4j.LangChain4jModels;
import dev.hotmemory.value.Scope;
import dev.langchain4j.memory.chat.MessageWindowChatMemory;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.service.AiServices;
import dev.langchain4j.service.MemoryId;
import dev.langchain4j.service.UserMessage;
import java.nio.file.Path;

/** The code in docs/langchain4j.md. */
final class LangChain4jSnippets {
    private LangChain4jSnippets() {}

    interface Assistant {
        String chat(@MemoryId Scope scope, @UserMessage String message);
    }

    static String chat(EmbeddingModel embeddingModel, ChatModel chatModel) {
        Memory memory = Memory.builder(EmbeddedBackend.at(Path.of("memory.db")))
                .embedder(LangChain4jModels.embedder(embeddingModel))
                .extractor(LangChain4jModels.extractor(chatModel))
                .build();
        Assistant assistant = AiServiceMemory.of(memory)
                .addTo(AiServices.builder(Assistant.class))
                .chatModel(chatModel)
                .chatMemoryProvider(id -> MessageWindowChatMemory.withMaxMessages(20))
                .build();
        String reply = assistant.chat(Scope.of("acme", "ana"), "Book my usual seat");
        return reply;
    }
}
