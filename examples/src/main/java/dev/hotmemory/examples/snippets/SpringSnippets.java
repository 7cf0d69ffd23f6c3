package dev.hotmemory.examples.snippets;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.spring.HotmemoryAdvisor;
import dev.hotmemory.spring.SpringAiModels;
import dev.hotmemory.value.Scope;
import java.nio.file.Path;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import reactor.core.publisher.Flux;

/** The code in docs/spring.md. */
final class SpringSnippets {
    private SpringSnippets() {}

    static Flux<String> stream(ChatModel chatModel, HotmemoryAdvisor advisor, String tenant, String user) {
        ChatClient client =
                ChatClient.builder(chatModel).defaultAdvisors(advisor).build();
        Flux<String> reply = client
                .prompt("Book my usual seat")
                .advisors(a -> a.param(HotmemoryAdvisor.SCOPE, Scope.of(tenant, user)))
                .stream()
                .content();
        return reply;
    }

    static ChatClient withTools(ChatModel chatModel, HotmemoryAdvisor advisor) {
        ChatClient client = ChatClient.builder(chatModel)
                .defaultAdvisors(advisor)
                .defaultTools(advisor.tools())
                .build();
        return client;
    }

    static HotmemoryAdvisor withoutBoot(EmbeddingModel embeddingModel, ChatModel chatModel) {
        Memory memory = Memory.builder(EmbeddedBackend.at(Path.of("memory.db")))
                .embedder(SpringAiModels.embedder(embeddingModel, "text-embedding-3-small", 1536))
                .extractor(SpringAiModels.extractor(chatModel))
                .build();
        var advisor = new HotmemoryAdvisor(ChatBridge.of(memory).withQuery(query -> query.withBudget(4000)));
        return advisor;
    }
}
