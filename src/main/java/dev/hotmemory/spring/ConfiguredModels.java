package dev.hotmemory.spring;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.model.BatchingEmbedder;
import dev.hotmemory.model.ChatExtractor;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.model.openai.OpenAi;
import dev.hotmemory.spring.HotmemoryProperties.EmbedderSettings;
import dev.hotmemory.spring.HotmemoryProperties.ExtractorSettings;
import dev.hotmemory.spring.HotmemoryProperties.ModelType;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Builds the models that the properties describe. One that is asked for and cannot be had stops the start. */
final class ConfiguredModels {
    /** The model beans of a framework that is on the class path. */
    record Framework(
            ModelType type,
            Function<EmbedderSettings, Optional<BatchingEmbedder>> embedder,
            Supplier<Optional<ChatExtractor>> extractor) {}

    private final List<Framework> frameworks;
    private final MeterRegistry registry;

    ConfiguredModels(Stream<Framework> frameworks, MeterRegistry registry) {
        this.frameworks =
                frameworks.sorted(Comparator.comparing(Framework::type)).toList();
        this.registry = registry;
    }

    Optional<? extends Embedder> embedder(EmbedderSettings settings) {
        if (settings.type() == ModelType.LOCAL) {
            return Optional.of(LocalEmbedder.create());
        }
        return choose(
                        new Choice(
                                "embedder", settings.type(), settings.baseUrl(), settings.apiKey(), settings.model()),
                        (server, model) ->
                                server.embedder(model, required(settings.dimensions(), "embedder.dimensions")),
                        framework -> framework.embedder().apply(settings))
                .map(embedder -> embedder.withMaxBatchSize(settings.batchSize()));
    }

    Optional<ChatExtractor> extractor(ExtractorSettings settings) {
        RefusedException.require(settings.type() != ModelType.LOCAL, "hotmemory.extractor.type cannot be local");
        return choose(
                        new Choice(
                                "extractor", settings.type(), settings.baseUrl(), settings.apiKey(), settings.model()),
                        OpenAi::extractor,
                        framework -> framework.extractor().get())
                .map(extractor -> extractor.withContextTokens(settings.contextTokens()));
    }

    private record Choice(
            String role,
            ModelType type,
            @Nullable String baseUrl,
            @Nullable String apiKey,
            @Nullable String model) {}

    private <T> Optional<T> choose(
            Choice choice, BiFunction<OpenAi, String, T> onServer, Function<Framework, Optional<T>> fromBean) {
        if (choice.type() == ModelType.NONE) {
            return Optional.empty();
        }
        boolean auto = choice.type() == ModelType.AUTO;
        String key = choice.apiKey() == null || choice.apiKey().isBlank() ? null : choice.apiKey();
        if (choice.type() == ModelType.OPENAI || (auto && (choice.baseUrl() != null || key != null))) {
            OpenAi server = OpenAi.at(required(choice.baseUrl(), choice.role() + ".base-url"))
                    .withMeterRegistry(registry);
            return Optional.of(onServer.apply(
                    key == null ? server : server.withApiKey(key), required(choice.model(), choice.role() + ".model")));
        }
        Optional<T> found = frameworks.stream()
                .filter(framework -> auto || framework.type() == choice.type())
                .flatMap(framework -> fromBean.apply(framework).stream())
                .findFirst();
        RefusedException.require(
                found.isPresent() || (auto && choice.model() == null),
                "There is no model bean for hotmemory." + choice.role() + ": declare one, or set its base-url");
        return found;
    }

    private static <T> T required(@Nullable T value, String property) {
        if (value == null) {
            throw new RefusedException("Set hotmemory." + property);
        }
        return value;
    }
}
