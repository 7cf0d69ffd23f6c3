package dev.hotmemory.internal.http;

import dev.hotmemory.internal.text.Json;
import io.netty.buffer.Unpooled;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Function;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;
import reactor.netty.DisposableServer;
import reactor.netty.http.server.HttpServer;
import reactor.netty.http.server.HttpServerRequest;
import reactor.netty.http.server.HttpServerResponse;
import tools.jackson.databind.JsonNode;

/** A loopback server that gives the queued replies in order, then those of a handler, and keeps what it received. */
public final class ScriptedServer implements AutoCloseable {
    /** A request as it arrived; header names are in lower case. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Received(String method, String uri, Map<String, String> headers, byte[] body) {
        public String text() {
            return new String(body, StandardCharsets.UTF_8);
        }

        public JsonNode json() {
            return Json.MAPPER.readTree(body);
        }
    }

    /** A status of 0 closes the connection with no answer. */
    public record Reply(int status, Map<String, String> headers, String body, Duration delay) {
        public static Reply of(int status, String body) {
            return new Reply(status, Map.of(), body, Duration.ZERO);
        }

        public static Reply json(int status, Object value) {
            return of(status, Json.MAPPER.writeValueAsString(value)).withHeader("Content-Type", "application/json");
        }

        public static Reply drop() {
            return of(0, "");
        }

        public Reply withHeader(String name, String value) {
            var more = new HashMap<>(headers);
            more.put(name, value);
            return new Reply(status, more, body, delay);
        }

        public Reply after(Duration delay) {
            return new Reply(status, headers, body, delay);
        }
    }

    private final Queue<Reply> script = new ConcurrentLinkedQueue<>();
    private final Queue<Received> received = new ConcurrentLinkedQueue<>();
    private volatile Function<Received, Reply> handler = request -> Reply.of(418, "The script has ended");
    private final DisposableServer server =
            HttpServer.create().host("127.0.0.1").port(0).handle(this::serve).bindNow();

    public ScriptedServer reply(Reply... replies) {
        Collections.addAll(script, replies);
        return this;
    }

    /** Answers whenever no reply is queued. The handler may block. */
    public ScriptedServer otherwise(Function<Received, Reply> handler) {
        this.handler = handler;
        return this;
    }

    /** Such as {@code http://127.0.0.1:4321}. */
    public String url() {
        return "http://127.0.0.1:" + server.port();
    }

    public URI uri(String path) {
        return URI.create(url() + path);
    }

    public List<Received> received() {
        return List.copyOf(received);
    }

    private Mono<Void> serve(HttpServerRequest request, HttpServerResponse response) {
        Map<String, String> headers = new HashMap<>();
        request.requestHeaders().forEach(h -> headers.put(h.getKey().toLowerCase(Locale.ROOT), h.getValue()));
        return request.receive()
                .aggregate()
                .asByteArray()
                .defaultIfEmpty(new byte[0])
                .map(body -> new Received(request.method().name(), request.uri(), headers, body))
                .doOnNext(received::add)
                .publishOn(Schedulers.boundedElastic())
                .map(arrived -> Optional.ofNullable(script.poll()).orElseGet(() -> handler.apply(arrived)))
                .delayUntil(reply -> reply.delay().isZero() ? Mono.empty() : Mono.delay(reply.delay()))
                .flatMap(reply -> send(reply, response));
    }

    private static Mono<Void> send(Reply reply, HttpServerResponse response) {
        if (reply.status() == 0) {
            response.withConnection(connection -> {
                var unused = connection.channel().close();
            });
            return Mono.never();
        }
        reply.headers().forEach(response::header);
        return response.status(reply.status())
                .send(Mono.fromSupplier(
                        () -> Unpooled.wrappedBuffer(reply.body().getBytes(StandardCharsets.UTF_8))))
                .then();
    }

    @Override
    public void close() {
        server.disposeNow(Duration.ofSeconds(5));
    }
}
