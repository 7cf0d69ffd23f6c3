package dev.hotmemory.internal.http;

import dev.hotmemory.internal.text.Json;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelOption;
import io.netty.handler.codec.http.HttpMethod;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.ByteBufFlux;
import reactor.netty.http.client.HttpClient;
import reactor.netty.http.client.HttpClientResponse;
import reactor.netty.resources.ConnectionProvider;

/**
 * Sends requests and reads whole answers into byte arrays, so no pooled buffer leaves this class. It follows no redirect
 * and repeats no request that may have been sent. All instances share one pool whose idle connections close by
 * themselves, so there is nothing to close.
 */
public final class Http {
    private final int maxResponseBytes;
    private final Mono<HttpClient> client;

    public Http(int maxResponseBytes) {
        this(maxResponseBytes, UnaryOperator.identity());
    }

    /** {@code customizer} may set a proxy or a trust store. It runs once, on a thread that may block. */
    public Http(int maxResponseBytes, UnaryOperator<HttpClient> customizer) {
        this.maxResponseBytes = maxResponseBytes;
        // Not boundedElastic: callers that block on us may have filled it.
        this.client = Mono.defer(() -> warmUp(customizer))
                .subscribeOn(Schedulers.fromExecutor(Http::runAlone))
                .cacheInvalidateIf(ready -> false);
    }

    /** Completes once the native libraries, trust store, resolver and JSON mapper are loaded. {@link #send} waits for it too. */
    public Mono<Void> ready() {
        return client.then();
    }

    /** Emits the answer, whatever its status, or an {@link HttpFailure}. Signals on the parallel scheduler. */
    public Mono<Response> send(Request request) {
        return client.flatMap(ready -> exchange(ready, request).timeout(request.timeout()))
                .onErrorMap(HttpFailure::of)
                .publishOn(Schedulers.parallel());
    }

    private Mono<Response> exchange(HttpClient ready, Request request) {
        HttpClient.RequestSender sender = ready.headers(
                        headers -> request.headers().forEach(headers::set))
                .request(HttpMethod.valueOf(request.method()))
                .uri(request.uri());
        // A Mono body gets a Content-Length, and each attempt wraps the bytes anew.
        return sender.send(Mono.fromSupplier(() -> Unpooled.wrappedBuffer(request.body())))
                .response(this::read)
                .single();
    }

    private Mono<Response> read(HttpClientResponse head, ByteBufFlux body) {
        Map<String, String> headers = new HashMap<>();
        head.responseHeaders()
                .forEach(header -> headers.put(header.getKey().toLowerCase(Locale.ROOT), header.getValue()));
        return body.asByteArray()
                .collect(ByteArrayOutputStream::new, (all, chunk) -> {
                    if (chunk.length > maxResponseBytes - all.size()) {
                        throw HttpFailure.tooLarge(maxResponseBytes);
                    }
                    all.writeBytes(chunk);
                })
                .map(all -> new Response(head.status().code(), headers, all.toByteArray()));
    }

    private static Mono<HttpClient> warmUp(UnaryOperator<HttpClient> customizer) {
        HttpClient client = customizer
                .apply(HttpClient.create(Shared.POOL)
                        .secure()
                        .compress(true)
                        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 10_000))
                .followRedirect(false);

        // Jackson takes a lock when it first meets a type.
        Json.MAPPER.readTree(Json.write(Json.read("{\"a\":[1,\"b\"]}")));
        return client.warmup().thenReturn(client);
    }

    private static void runAlone(Runnable task) {
        var thread = new Thread(task, "hotmemory-http-warm-up");
        thread.setDaemon(true);
        thread.start();
    }

    private static final class Shared {
        /** Idle connections go well before a gateway's usual minute is up, so few are found stale. */
        static final ConnectionProvider POOL = ConnectionProvider.builder("hotmemory")
                .maxConnections(128)
                .pendingAcquireMaxCount(-1) // Each waiter is bounded by its request's timeout.
                .maxIdleTime(Duration.ofSeconds(20))
                .evictInBackground(Duration.ofSeconds(20))
                .lifo()
                .build();

        private Shared() {}
    }
}
