package dev.hotmemory.model;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.internal.Failures;
import dev.hotmemory.value.Fact;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * Adapts blocking functions. They run on threads of their own, at most 32 calls at once for each kind, and are
 * interrupted on cancel. What they throw is reported by its class and stack only, since a provider's message may
 * quote the input or the key; the library's own errors pass unchanged.
 */
public final class Blocking {
    // Not the shared boundedElastic: callers that block on the memory may have filled it.
    private static final Scheduler EMBEDDERS = threads("hotmemory-embedder");
    private static final Scheduler EXTRACTORS = threads("hotmemory-extractor");

    private Blocking() {}

    /** {@code embed} returns one vector for each text, in order. */
    public static BatchingEmbedder embedder(String model, int dimensions, Function<List<String>, List<float[]>> embed) {
        return BatchingEmbedder.of(
                model,
                dimensions,
                texts -> Mono.fromCallable(() -> embed.apply(texts))
                        .subscribeOn(EMBEDDERS)
                        .onErrorMap(Failures::ofEmbedder));
    }

    public static Extractor extractor(Function<Extraction, List<Fact>> extract) {
        return extraction -> call(() -> extract.apply(extraction));
    }

    /** Pass the result to {@link ChatExtractor#of} to use the library's prompt and parser. */
    public static LanguageModel languageModel(Function<LanguageModel.Request, LanguageModel.Reply> ask) {
        return request -> call(() -> ask.apply(request));
    }

    private static <T> Mono<T> call(Callable<T> function) {
        return Mono.fromCallable(function)
                .subscribeOn(EXTRACTORS)
                .switchIfEmpty(Mono.error(() -> new UnavailableException("The model returned null")))
                .onErrorMap(Failures::ofModel);
    }

    private static Scheduler threads(String name) {
        return Schedulers.newBoundedElastic(32, 100_000, name, 60, true);
    }
}
