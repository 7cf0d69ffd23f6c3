package dev.hotmemory.examples;

import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.openai.OpenAiChatModel;
import org.springframework.ai.openai.OpenAiChatOptions;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Bean;
import org.springframework.context.event.EventListener;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.WebFilter;

/** A multi-tenant memory service with one page: {@code examples/run webflux [--model.url=URL --model.name=NAME]}. */
@SpringBootApplication(proxyBeanMethods = false)
public class Webflux {
    public static void main(String[] args) {
        SpringApplication.run(Webflux.class, args);
    }

    /** The auto-configuration also extracts facts with this bean. */
    @Bean
    @ConditionalOnProperty("model.url")
    ChatModel chatModel(
            @Value("${model.url}") String url,
            @Value("${model.name}") String name,
            @Value("${model.key:none}") String key) {
        return OpenAiChatModel.builder()
                .options(OpenAiChatOptions.builder()
                        .baseUrl(url)
                        .model(name)
                        .apiKey(key)
                        .build())
                .build();
    }

    /** A web site could otherwise reach this service by pointing a name of its own at 127.0.0.1. */
    @Bean
    WebFilter localNamesOnly() {
        return (exchange, chain) -> {
            String host = exchange.getRequest().getURI().getHost();
            if ("127.0.0.1".equals(host) || "localhost".equals(host)) {
                return chain.filter(exchange);
            }
            exchange.getResponse().setStatusCode(HttpStatus.FORBIDDEN);
            return exchange.getResponse().setComplete();
        };
    }

    @EventListener
    void announce(WebServerInitializedEvent started) {
        System.out.println("Open http://127.0.0.1:" + started.getWebServer().getPort() + "/");
    }
}
