package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.http.Response;
import java.net.URI;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.util.retry.Retry;
import tools.jackson.databind.JsonNode;

/** Puts a file into the service's object storage, whole or in parts. */
final class Uploads {
    private static final int PARTS_AT_ONCE = 3;
    private static final int SLOWEST_BYTES_A_SECOND = 100_000;
    private static final String TOKEN = "X-Upload-Finalize-Token";

    /** A finalize cannot be repeated, and a signed address expires. An abandoned upload does no harm. */
    private static final class StartOver extends RuntimeException {
        private static final long serialVersionUID = 1;

        StartOver(Throwable cause) {
            super(null, cause, false, false);
        }
    }

    private final Api api;

    Uploads(Api api) {
        this.api = api;
    }

    /** Emits the id of the finalized upload. */
    Mono<String> upload(byte[] file) {
        Map<String, ?> wish = Map.of("declared_size_bytes", file.length, "content_type", "application/octet-stream");
        return api.json(api.post("upload_create", wish, "/v1/uploads"))
                .flatMap(upload -> put(upload, file)
                        .flatMap(parts -> finish(upload, parts))
                        .onErrorMap(error -> error instanceof HttpFailure && !Failures.isBusy(error), StartOver::new))
                .retryWhen(Retry.max(2)
                        .filter(StartOver.class::isInstance)
                        .onRetryExhaustedThrow((spec, signal) -> new UnavailableException(
                                "An upload to Hotdata failed", signal.failure().getCause())));
    }

    /** Emits the body that finalizes the upload. */
    private Mono<Map<String, ?>> put(JsonNode upload, byte[] file) {
        if (!Api.text(upload, "mode").equals("multipart")) {
            return store(upload, Api.text(upload, "url"), file).thenReturn(Map.of());
        }
        long size = upload.path("part_size").asLong(0);
        if (size <= 0) {
            throw Failures.malformed("part_size");
        }
        return Flux.range(1, (int) ((file.length + size - 1) / size))
                .flatMapSequential(
                        number -> {
                            int end = (int) Math.min(file.length, number * size);
                            return part(upload, number, Arrays.copyOfRange(file, (int) ((number - 1) * size), end));
                        },
                        PARTS_AT_ONCE)
                .collectList()
                .map(parts -> Map.of("parts", parts));
    }

    private Mono<Map<String, ?>> part(JsonNode upload, int number, byte[] bytes) {
        JsonNode given = upload.path("part_urls").path(number - 1);
        Mono<String> url = given.isString()
                ? Mono.just(given.asString())
                : api.json(owned("upload_parts", upload, "parts", Map.of("part_numbers", List.of(number))))
                        .map(minted -> Api.text(minted.path("parts").path(0), "url"));
        return url.flatMap(signed -> store(upload, signed, bytes))
                .map(stored -> stored.header("ETag").orElseThrow(() -> Failures.malformed("an ETag")))
                .map(tag -> Map.of("part_number", number, "e_tag", tag));
    }

    /** The storage is another host: it gets none of the API's headers. */
    private Mono<Response> store(JsonNode upload, String url, byte[] bytes) {
        URI address = Request.address(url, "address of Hotdata's storage");
        RefusedException.require(
                address.getScheme().equals("https")
                        || api.settings().url().getScheme().equals("http"),
                "Hotdata named a storage address without TLS");
        Duration timeout = api.settings().timeout().plusSeconds(bytes.length / SLOWEST_BYTES_A_SECOND);
        Request request = Request.of("PUT", address, timeout).withBody(bytes);
        for (Map.Entry<String, JsonNode> header : upload.path("headers").properties()) {
            request = request.withHeader(header.getKey(), header.getValue().asString());
        }
        return api.send(new Api.Call("upload_put", request));
    }

    private Mono<String> finish(JsonNode upload, Map<String, ?> parts) {
        return api.sendAtMostOnce(owned("upload_finalize", upload, "finalize", parts))
                .thenReturn(Api.text(upload, "upload_id"));
    }

    private Api.Call owned(String kind, JsonNode upload, String step, Map<String, ?> body) {
        return api.post(kind, body, "/v1/uploads/%s/%s", Api.text(upload, "upload_id"), step)
                .withHeader(TOKEN, Api.text(upload, "finalize_token"));
    }
}
