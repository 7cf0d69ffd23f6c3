package dev.hotmemory.spring;

import dev.hotmemory.Memory;
import dev.hotmemory.MemoryBuilder;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.chat.ChatBridge;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.langchain4j.LangChain4jModels;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.Extractor;
import dev.hotmemory.spring.ConfiguredModels.Framework;
import dev.hotmemory.spring.HotmemoryProperties.ModelType;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.composite.CompositeMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.ReactiveHealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import reactor.core.publisher.Mono;
import reactor.util.Logger;
import reactor.util.Loggers;

/** Provides a {@link Memory} and its chat adapters from the {@link HotmemoryProperties} and the application's beans. */
@AutoConfiguration
@EnableConfigurationProperties(HotmemoryProperties.class)
public final class HotmemoryAutoConfiguration {
    private static final Logger LOG = Loggers.getLogger(HotmemoryAutoConfiguration.class);

    /** Spring waits for the Mono of {@code close}, and calls it before it destroys the beans that are fetched here. */
    @Bean(destroyMethod = "close")
    @ConditionalOnMissingBean
    Memory hotmemory(HotmemoryProperties properties, BeanFactory beans) {
        MeterRegistry meters = beans.getBeanProvider(MeterRegistry.class).getIfUnique(CompositeMeterRegistry::new);
        var models = new ConfiguredModels(beans.getBeanProvider(Framework.class).stream(), meters);
        Backend backend = bean(beans, Backend.class).orElseGet(() -> ConfiguredBackend.of(properties, beans));
        Optional<Embedder> embedder = bean(beans, Embedder.class).or(() -> models.embedder(properties.embedder()));
        Optional<Extractor> extractor = bean(beans, Extractor.class).or(() -> models.extractor(properties.extractor()));
        LOG.info(
                "Memory on {}, embedder: {}, extractor: {}",
                backend.getClass().getSimpleName(),
                embedder.map(Embedder::model).orElse("none"),
                extractor.isPresent() ? "on" : "none");

        MemoryBuilder builder = Memory.builder(backend).zone(properties.zone()).meterRegistry(meters);
        embedder.ifPresent(builder::embedder);
        extractor.ifPresent(builder::extractor);
        beans.getBeanProvider(Clock.class).ifUnique(builder::clock);
        beans.getBeanProvider(ObservationRegistry.class).ifUnique(builder::observationRegistry);
        beans.getBeanProvider(MemoryCustomizer.class).orderedStream().forEach(change -> change.customize(builder));
        return builder.build();
    }

    /** A wrong set-up, such as another embedding model, stops the start. An outage does not: the next call tries again. */
    @Bean
    SmartInitializingSingleton hotmemoryOpener(Memory memory) {
        return () -> {
            try {
                memory.ready().block();
            } catch (UnavailableException | OverloadedException | OutcomeUnknownException | ConflictException e) {
                LOG.warn("Starting without the memory: {}", e.getMessage());
            }
        };
    }

    @Bean
    @ConditionalOnMissingBean
    ChatBridge hotmemoryChatBridge(Memory memory, HotmemoryProperties properties) {
        HotmemoryProperties.Chat chat = properties.chat();
        RefusedException.require(
                chat.limit() >= 0 && chat.budget() >= 0, "hotmemory.chat.limit and budget cannot be negative");
        return ChatBridge.of(memory)
                .withTimeout(chat.timeout())
                .withQuery(query -> query.withLimit(chat.limit()).withBudget(chat.budget()));
    }

    private static <T> Optional<T> bean(BeanFactory beans, Class<T> type) {
        return Optional.ofNullable(beans.getBeanProvider(type).getIfAvailable());
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(EmbeddingModel.class)
    static class SpringAiModelBeans {
        @Bean
        Framework hotmemorySpringAiModels(BeanFactory beans) {
            return new Framework(
                    ModelType.SPRING_AI,
                    settings -> bean(beans, EmbeddingModel.class)
                            .map(model -> settings.model() == null || settings.dimensions() == null
                                    ? SpringAiModels.embedder(model)
                                    : SpringAiModels.embedder(model, settings.model(), settings.dimensions())),
                    () -> bean(beans, ChatModel.class).map(SpringAiModels::extractor));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ChatClient.class)
    static class SpringAiAdvisor {
        @Bean
        @ConditionalOnMissingBean
        HotmemoryAdvisor hotmemoryAdvisor(ChatBridge bridge) {
            return new HotmemoryAdvisor(bridge);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(name = "dev.langchain4j.model.embedding.EmbeddingModel")
    static class LangChain4jModelBeans {
        @Bean
        Framework hotmemoryLangChain4jModels(BeanFactory beans) {
            return new Framework(
                    ModelType.LANGCHAIN4J,
                    settings -> bean(beans, dev.langchain4j.model.embedding.EmbeddingModel.class)
                            .map(model -> settings.model() == null || settings.dimensions() == null
                                    ? LangChain4jModels.embedder(model)
                                    : LangChain4jModels.embedder(model, settings.model(), settings.dimensions())),
                    () -> bean(beans, dev.langchain4j.model.chat.ChatModel.class)
                            .map(LangChain4jModels::extractor));
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ReactiveHealthIndicator.class)
    static class HealthCheck {
        /** One read by key. It calls no model, which would cost money. */
        @Bean
        @ConditionalOnEnabledHealthIndicator("hotmemory")
        @ConditionalOnMissingBean(name = "hotmemoryHealthIndicator")
        ReactiveHealthIndicator hotmemoryHealthIndicator(Memory memory) {
            return () -> memory.store()
                    .get(Scope.of("hotmemory-health"), "probe")
                    .timeout(Duration.ofSeconds(10), Mono.error(() -> new UnavailableException("No answer in time")))
                    .thenReturn(Health.up().build())
                    .onErrorResume(
                            MemoryException.class,
                            error -> Mono.just(Health.down()
                                    .withDetail("error", error.toString())
                                    .build()));
        }
    }
}
