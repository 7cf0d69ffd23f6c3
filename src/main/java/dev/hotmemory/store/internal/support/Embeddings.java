package dev.hotmemory.store.internal.support;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.Embedder;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;

/** Calls the embedder within its limits, checks what it returns, and tells a bad text from a model that is down. */
public final class Embeddings {
    private static final int CONCURRENT_CALLS = 4;
    private static final String PROBE = "ping";

    private final Embedder embedder;
    private final Duration timeout;
    private final Scheduler timer;
    private final Retries retries;
    private final Meters meters;

    public Embeddings(Embedder embedder, Duration timeout, Scheduler timer, Retries retries, Meters meters) {
        this.embedder = embedder;
        this.timeout = timeout;
        this.timer = timer;
        this.retries = retries;
        this.meters = meters;
    }

    /**
     * What became of some texts: either all have a vector, or all share the failure.
     *
     * @param vectors empty after a failure
     */
    public record Result(
            List<String> texts,
            List<float[]> vectors,
            @Nullable MemoryException failure) {
        static Flux<Result> failed(List<String> texts, MemoryException failure) {
            return Flux.just(new Result(texts, List.of(), failure));
        }
    }

    public EmbeddingSpace space() {
        return new EmbeddingSpace(embedder.model(), embedder.dimensions());
    }

    public Mono<float[]> ofQuery(String query) {
        return meters.model(
                "embed_query",
                () -> embedder.embedQuery(Text.head(query, embedder.maxTextLength()))
                        .single()
                        .map(this::checked)
                        .onErrorMap(error -> Failures.typed(error, "The embedder")));
    }

    /** Accounts for every text exactly once, and never fails. */
    public Flux<Result> of(Collection<String> texts) {
        return Flux.fromIterable(texts)
                .buffer(Math.max(1, embedder.maxBatchSize()))
                .flatMap(this::embed, CONCURRENT_CALLS);
    }

    private Flux<Result> embed(List<String> texts) {
        return call(texts).flux().onErrorResume(error -> {
            if (!mayBeTheText(error)) {
                return Result.failed(texts, Failures.typed(error, "The embedder"));
            }
            // One harmless text shows whether the model works at all, and spares a dead one a call for each text.
            return call(List.of(PROBE))
                    .hasElement()
                    .onErrorReturn(false)
                    .flatMapMany(works ->
                            works ? tryAgain(texts) : Result.failed(texts, Failures.typed(error, "The embedder")));
        });
    }

    /** Halves a batch that failed until the texts at fault stand alone. */
    private Flux<Result> isolate(List<String> texts, Throwable error) {
        if (!mayBeTheText(error)) {
            return Result.failed(texts, Failures.typed(error, "The embedder"));
        }
        if (texts.size() == 1) {
            return Result.failed(
                    texts,
                    error instanceof RefusedException refused
                            ? refused
                            : new RefusedException(
                                    "The embedder failed on this text with "
                                            + error.getClass().getName(),
                                    error));
        }
        int middle = texts.size() / 2;
        return Flux.just(texts.subList(0, middle), texts.subList(middle, texts.size()))
                .concatMap(this::tryAgain);
    }

    private Flux<Result> tryAgain(List<String> texts) {
        return call(texts).flux().onErrorResume(error -> isolate(texts, error));
    }

    private static boolean mayBeTheText(Throwable error) {
        return error instanceof RefusedException
                || (!(error instanceof MemoryException)
                        && !(error instanceof TimeoutException)
                        && OverloadedException.within(error).isEmpty());
    }

    private Mono<Result> call(List<String> texts) {
        List<String> cut = texts.stream()
                .map(text -> Text.head(text, embedder.maxTextLength()))
                .toList();
        return meters.model(
                        "embed",
                        () -> Mono.defer(() -> embedder.embed(cut))
                                .subscribeOn(CallerThreads.SCHEDULER)
                                .single()
                                .map(vectors -> checked(texts, vectors))
                                .timeout(timeout, timer))
                .retryWhen(retries.whenOverloaded());
    }

    private Result checked(List<String> texts, List<float[]> vectors) {
        if (vectors.size() != texts.size()) {
            throw new UnavailableException(
                    "The embedder gave " + vectors.size() + " vectors for " + texts.size() + " texts");
        }
        return new Result(texts, vectors.stream().map(this::checked).toList(), null);
    }

    private float[] checked(float[] vector) {
        if (vector.length != embedder.dimensions()) {
            throw new RefusedException(
                    "The embedder gave a vector of " + vector.length + " dimensions, not " + embedder.dimensions());
        }
        float[] copy = vector.clone();
        int largest = 0; // The bits of floats order as their magnitudes do, with NaN on top.
        for (float component : copy) {
            largest = Math.max(largest, Float.floatToRawIntBits(component) & Integer.MAX_VALUE);
        }
        RefusedException.require(
                largest != 0 && Float.isFinite(Float.intBitsToFloat(largest)),
                "The embedder gave a vector that is zero or not finite");
        return copy;
    }
}
