package dev.hotmemory.model.openai;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.Backoff;
import dev.hotmemory.internal.http.Http;
import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.http.Response;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.regex.Pattern;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Posts to one path for one model: retries what may pass, counts tokens, and types the errors. */
final class Endpoint {
    /** 2,048 vectors of 3,072 dimensions fit, even written as numbers. */
    private static final Http HTTP = new Http(256 << 20);

    private static final Pattern REQUEST_ID = Pattern.compile("[\\w-]{1,64}");
    private static final Set<String> OUT_OF_CREDIT = Set.of(
            "insufficient_quota",
            "credit_balance_exhausted",
            "organization_spend_limit_exceeded",
            "project_spend_limit_exceeded",
            "organization_usage_limit_exceeded");

    private final Request post;
    private final String model;
    private final Backoff backoff;
    private final Counter inputTokens;
    private final Counter outputTokens;

    Endpoint(Request post, String model, MeterRegistry registry) {
        this.post = post;
        this.model = model;
        this.backoff = new Backoff(3, Duration.ofMillis(500), Duration.ofSeconds(8), post.timeout());
        this.inputTokens = registry.counter("hotmemory.model.tokens", "model", model, "type", "input");
        this.outputTokens = registry.counter("hotmemory.model.tokens", "model", model, "type", "output");
    }

    /** Emits the JSON of a successful answer. */
    Mono<JsonNode> post(Map<String, Object> fields) {
        return Mono.defer(() -> {
            Map<String, Object> body = new LinkedHashMap<>(fields);
            body.put("model", model);
            Request request = post.withJson(body);
            var last = new AtomicReference<Optional<Response>>(Optional.empty());
            Function<String, Optional<String>> header =
                    name -> requireNonNull(last.get()).flatMap(response -> response.header(name));
            return backoff.retry(
                            left -> HTTP.send(request.within(left))
                                    .doOnSubscribe(started -> last.set(Optional.empty()))
                                    .doOnNext(response -> last.set(Optional.of(response)))
                                    .map(this::read),
                            failure -> header.apply("x-should-retry")
                                    .map(Boolean::parseBoolean)
                                    .orElseGet(() -> mayPass(failure)))
                    .onErrorMap(HttpFailure.class, failure -> typed(failure, header.apply("x-request-id")));
        });
    }

    private JsonNode read(Response response) {
        JsonNode json = response.json();
        if (!response.isSuccess()) {
            String type = json.at("/error/type").asString("");
            String code = json.at("/error/code").asString("");
            throw HttpFailure.of(response, code.isEmpty() || OUT_OF_CREDIT.contains(type) ? type : code);
        }
        inputTokens.increment(Math.max(0, json.at("/usage/prompt_tokens").asInt(0)));
        outputTokens.increment(Math.max(0, json.at("/usage/completion_tokens").asInt(0)));
        return json;
    }

    private static boolean mayPass(HttpFailure failure) {
        return failure.isOutage() || failure.status() == 409 || isRateLimit(failure);
    }

    private static boolean isRateLimit(HttpFailure failure) {
        return failure.status() == 429 && !OUT_OF_CREDIT.contains(failure.code());
    }

    /** A bad key is not a refusal: that would blame the text, and a stream would go on without it. */
    private MemoryException typed(HttpFailure failure, Optional<String> requestId) {
        String message = "The model " + model + " failed: " + failure.getMessage()
                + requestId
                        .filter(REQUEST_ID.asMatchPredicate())
                        .map(id -> " (request " + id + ")")
                        .orElse("");
        if (isRateLimit(failure)) {
            return new OverloadedException(message, failure.retryAfter(), failure);
        }
        return switch (failure.status()) {
            case 400, 413, 422 -> new RefusedException(message, failure);
            case 401, 403 -> new UnavailableException(message + ". Check the API key", failure);
            case 404 -> new UnavailableException(message + ". Check its name, and that the URL ends in /v1", failure);
            default -> new UnavailableException(message, failure);
        };
    }
}
