package dev.hotmemory.spring;

import org.springframework.ai.chat.client.ChatClientRequest;
import org.springframework.ai.chat.client.ChatClientResponse;
import org.springframework.ai.chat.client.advisor.api.AdvisorChain;
import org.springframework.ai.chat.client.advisor.api.BaseAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.CallAdvisor;
import org.springframework.ai.chat.client.advisor.api.CallAdvisorChain;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisor;
import org.springframework.ai.chat.client.advisor.api.StreamAdvisorChain;
import org.springframework.ai.chat.prompt.Prompt;
import reactor.core.publisher.Flux;

/**
 * Puts one recalled block ahead of the user's message, as the last step before the model. Any earlier, other advisors
 * would store it as history, search with it or judge it as the user's words.
 */
final class BlockAdvisor implements CallAdvisor, StreamAdvisor {
    private final String block;

    BlockAdvisor(String block) {
        this.block = block;
    }

    /** The rest of a chain with this advisor at its end. */
    BaseAdvisorChain addTo(AdvisorChain rest) {
        return ((BaseAdvisorChain) rest).mutate().push(this).build();
    }

    @Override
    public ChatClientResponse adviseCall(ChatClientRequest request, CallAdvisorChain chain) {
        return chain.nextCall(withBlock(request));
    }

    @Override
    public Flux<ChatClientResponse> adviseStream(ChatClientRequest request, StreamAdvisorChain chain) {
        return chain.nextStream(withBlock(request));
    }

    private ChatClientRequest withBlock(ChatClientRequest request) {
        if (block.isEmpty()) {
            return request;
        }
        Prompt prompt = request.prompt()
                .augmentUserMessage(user ->
                        user.mutate().text(block + "\n\n" + user.getText()).build());
        return request.mutate().prompt(prompt).build();
    }

    @Override
    public String getName() {
        return "hotmemory-block";
    }

    @Override
    public int getOrder() {
        return LOWEST_PRECEDENCE - 1;
    }
}
