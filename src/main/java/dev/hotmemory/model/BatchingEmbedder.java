package dev.hotmemory.model;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.text.Text;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * An {@link Embedder} made from a function that sends one request. It keeps each request within the model's limits,
 * and lets concurrent queries share requests.
 */
public final class BatchingEmbedder implements Embedder {
    private static final int SHORTEST_TO_CUT = 256;

    private final String model;
    private final int dimensions;
    private final Function<List<String>, Mono<List<float[]>>> request;
    private final int batchSize;
    private final int batchBytes;
    private final int textBytes;
    private final SharedQueries queries;

    private BatchingEmbedder(
            String model,
            int dimensions,
            Function<List<String>, Mono<List<float[]>>> request,
            int batchSize,
            int batchBytes,
            int textBytes) {
        RefusedException.require(!Text.isBlank(model), "An embedder needs its model's name");
        RefusedException.require(dimensions > 0, "An embedder needs its model's number of dimensions");
        RefusedException.require(batchSize > 0 && batchBytes > 0 && textBytes >= 4, "An embedder's limits are too low");
        this.model = model;
        this.dimensions = dimensions;
        this.request = requireNonNull(request, "request");
        this.batchSize = batchSize;
        this.batchBytes = batchBytes;
        this.textBytes = textBytes;
        this.queries = new SharedQueries(this::embed, batchSize);
    }

    /** {@code request} follows {@link Embedder#embed} and must not block; {@link Blocking#embedder} adapts one that does. */
    public static BatchingEmbedder of(
            String model, int dimensions, Function<List<String>, Mono<List<float[]>>> request) {
        // OpenAI takes 300,000 tokens a request and 8,192 a text, and a token is at least one byte.
        return new BatchingEmbedder(model, dimensions, request, 256, 300_000, 8000);
    }

    /** The most texts in one request. The default is 256. */
    public BatchingEmbedder withMaxBatchSize(int texts) {
        return new BatchingEmbedder(model, dimensions, request, texts, batchBytes, textBytes);
    }

    /** The most UTF-8 bytes of text in one request. The default is 300,000. */
    public BatchingEmbedder withMaxBatchBytes(int bytes) {
        return new BatchingEmbedder(model, dimensions, request, batchSize, bytes, textBytes);
    }

    /** How many UTF-8 bytes of a text are embedded. The default is 8,000. */
    public BatchingEmbedder withMaxTextBytes(int bytes) {
        return new BatchingEmbedder(model, dimensions, request, batchSize, batchBytes, bytes);
    }

    @Override
    public String model() {
        return model;
    }

    @Override
    public int dimensions() {
        return dimensions;
    }

    @Override
    public int maxBatchSize() {
        return batchSize;
    }

    @Override
    public int maxTextLength() {
        return textBytes;
    }

    @Override
    public Mono<List<float[]>> embed(List<String> texts) {
        return Flux.defer(() -> Flux.fromIterable(batches(texts)))
                .concatMap(this::send)
                .concatMapIterable(vectors -> vectors)
                .collectList();
    }

    @Override
    public Mono<float[]> embedQuery(String query) {
        return Mono.defer(() -> queries.embed(sendable(query)));
    }

    private List<List<String>> batches(List<String> texts) {
        List<List<String>> batches = new ArrayList<>();
        List<String> batch = new ArrayList<>();
        long bytes = 0;
        for (String whole : texts) {
            String text = sendable(whole);
            long size = Text.utf8Length(text);
            if (batches.isEmpty() || batch.size() == batchSize || bytes + size > batchBytes) {
                batch = new ArrayList<>();
                batches.add(batch);
                bytes = 0;
            }
            batch.add(text);
            bytes += size;
        }
        return batches;
    }

    private String sendable(String text) {
        RefusedException.require(!Text.isBlank(text), "A blank text cannot be embedded");
        String head = Text.storable(Text.head(text.stripLeading(), textBytes));
        if (Text.utf8Length(head) <= textBytes) {
            return head;
        }
        var rest = CharBuffer.wrap(head);
        StandardCharsets.UTF_8.newEncoder().encode(rest, ByteBuffer.allocate(textBytes), true);
        return head.substring(0, rest.position());
    }

    private Mono<List<float[]>> send(List<String> batch) {
        return Mono.defer(() -> request.apply(batch))
                .defaultIfEmpty(List.of())
                .doOnNext(vectors -> {
                    if (vectors.size() != batch.size()) {
                        throw new UnavailableException(
                                "The embedder gave " + vectors.size() + " vectors for " + batch.size() + " texts");
                    }
                })
                // A model with a short context refuses long texts. Embedding the start beats losing the record.
                .onErrorResume(
                        error -> error instanceof RefusedException
                                && batch.size() == 1
                                && batch.get(0).length() > SHORTEST_TO_CUT,
                        error -> send(List.of(Text.head(batch.get(0), Text.length(batch.get(0)) / 2))));
    }
}
