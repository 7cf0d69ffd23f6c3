package dev.hotmemory.examples;

import static org.springframework.http.MediaType.TEXT_PLAIN_VALUE;

import dev.hotmemory.spring.HotmemoryAdvisor;
import dev.hotmemory.value.Scope;
import java.util.Map;
import java.util.Optional;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import reactor.core.publisher.Flux;

/** Chats through the advisor, if the service was given a model. */
@RestController
class ChatController {
    private final Optional<ChatClient> client;

    ChatController(Optional<ChatModel> model, HotmemoryAdvisor advisor) {
        this.client = model.map(chatModel ->
                ChatClient.builder(chatModel).defaultAdvisors(advisor).build());
    }

    record Said(String message) {}

    @GetMapping("/api/features")
    Map<String, Boolean> features() {
        return Map.of("chat", client.isPresent());
    }

    @PostMapping(path = "/api/{tenant}/{user}/chat", produces = TEXT_PLAIN_VALUE)
    Flux<String> chat(@PathVariable String tenant, @PathVariable String user, @RequestBody Said said) {
        ChatClient chat = client.orElseThrow(
                () -> new ResponseStatusException(HttpStatus.NOT_FOUND, "Start with --model.url and --model.name"));
        if (said.message() == null || said.message().isBlank()) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "The message is blank");
        }
        return chat
                .prompt()
                .user(said.message())
                .advisors(advisor -> advisor.param(HotmemoryAdvisor.SCOPE, Scope.of(tenant, user)))
                .stream()
                .content();
    }
}
