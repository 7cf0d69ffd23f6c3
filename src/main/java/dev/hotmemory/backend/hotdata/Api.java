package dev.hotmemory.backend.hotdata;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.Http;
import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.http.Response;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.net.URI;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** Makes, meters and repeats the requests to one workspace. A status that is no success is an {@link HttpFailure}. */
final class Api {
    /** An outage gets fewer attempts than a lock: the store tries again too, and a caller is waiting. */
    private static final int OUTAGE_ATTEMPTS = 4;

    private static final Duration FIRST_POLL = Duration.ofMillis(20);
    private static final Duration SLOWEST_POLL = Duration.ofSeconds(2);
    private static final Duration LONGEST_JOB = Duration.ofHours(1);

    /** A request, with the kind that meters and errors name it by. */
    record Call(String kind, Request request) {
        Call withHeader(String name, String value) {
            return new Call(kind, request.withHeader(name, value));
        }
    }

    private final Settings settings;
    private final Http http;
    private final MeterRegistry meters;
    private final @Nullable String workspace;

    private Api(Settings settings, Http http, MeterRegistry meters, @Nullable String workspace) {
        this.settings = settings;
        this.http = http;
        this.meters = meters;
        this.workspace = workspace;
    }

    /** Discovers the workspace unless one is set. */
    static Mono<Api> connect(Settings settings, Http http, MeterRegistry meters) {
        var api = new Api(settings, http, meters, settings.workspace());
        Mono<Api> discovered = Mono.defer(() -> api.json(api.get("workspaces", "/v1/workspaces")))
                .map(answer -> new Api(settings, http, meters, firstActive(answer.path("workspaces"))));
        return http.ready().then(settings.workspace() == null ? discovered : Mono.just(api));
    }

    private static String firstActive(JsonNode workspaces) {
        RefusedException.require(!workspaces.isEmpty(), "The Hotdata key has no workspace");
        JsonNode chosen = workspaces
                .valueStream()
                .filter(workspace -> workspace.path("active").asBoolean(false))
                .findFirst()
                .orElse(workspaces.path(0));
        return text(chosen, "public_id");
    }

    Settings settings() {
        return settings;
    }

    /** Each {@code %s} of the path is filled with a value, percent-encoded. */
    Call get(String kind, String path, Object... values) {
        return call(kind, "GET", path, values);
    }

    Call delete(String kind, String path, Object... values) {
        return call(kind, "DELETE", path, values);
    }

    Call post(String kind, Map<String, ?> body, String path, Object... values) {
        return new Call(kind, call(kind, "POST", path, values).request().withJson(body));
    }

    private Call call(String kind, String method, String path, Object... values) {
        Object[] encoded = Arrays.stream(values)
                .map(value -> URLEncoder.encode(value.toString(), StandardCharsets.UTF_8)
                        .replace("+", "%20"))
                .toArray();
        URI uri = settings.url().resolve(path.formatted(encoded));
        Request request =
                Request.of(method, uri, settings.timeout()).withHeader("Authorization", "Bearer " + settings.apiKey());
        return new Call(kind, workspace == null ? request : request.withHeader("X-Workspace-Id", workspace));
    }

    /** Sends a call that is safe to repeat. */
    Mono<Response> send(Call call) {
        return retrying(left -> once(call, left));
    }

    Mono<JsonNode> json(Call call) {
        return send(call).map(Api::object);
    }

    /** Sends a call that must not be repeated once the service may have begun it. */
    Mono<Response> sendAtMostOnce(Call call) {
        return retryingUnbegun(left -> once(call, left));
    }

    <T> Mono<T> retrying(Function<Duration, Mono<T>> attempt) {
        return retrying(attempt, HttpFailure::isOutage);
    }

    <T> Mono<T> retryingUnbegun(Function<Duration, Mono<T>> attempt) {
        return retrying(attempt, failure -> failure.stage() == HttpFailure.Stage.NOT_SENT);
    }

    private <T> Mono<T> retrying(Function<Duration, Mono<T>> attempt, Predicate<HttpFailure> outage) {
        return Mono.defer(() -> {
            var outages = new AtomicInteger();
            return settings.backoff()
                    .retry(
                            attempt,
                            failure -> Failures.isBusy(failure)
                                    || (outage.test(failure) && outages.incrementAndGet() < OUTAGE_ATTEMPTS));
        });
    }

    Mono<Response> once(Call call, Duration left) {
        return Mono.defer(() -> {
            Timer.Sample start = Timer.start(meters);
            countBytes(call, "sent", call.request().body().length);
            return http.send(call.request().within(left))
                    .doOnError(error -> start.stop(requests(call, "none")))
                    .map(response -> {
                        start.stop(requests(call, Integer.toString(response.status())));
                        countBytes(call, "received", response.body().length);
                        return requireSuccess(response);
                    })
                    .onErrorMap(HttpFailure.class, failure -> failure.during(call.kind()));
        });
    }

    private Response requireSuccess(Response response) {
        if (response.isSuccess()) {
            return response;
        }
        // The message is left out: the engine quotes SQL in it, and so the user's text.
        JsonNode error = response.json().path("error");
        JsonNode code = error.isObject() ? error.path("code") : error;
        HttpFailure failure = HttpFailure.of(response, code.isString() ? code.asString() : "");
        if (Failures.isLocked(failure)) {
            meters.counter("hotmemory.hotdata.locked").increment();
        }
        throw failure;
    }

    /** Asks, less and less often, until the answer is {@code done}. */
    Mono<Response> poll(Call call, Predicate<Response> done) {
        return Mono.defer(() -> {
            var polls = new AtomicInteger();
            return send(call)
                    .expand(last -> done.test(last)
                            ? Mono.empty()
                            : Mono.delay(pause(polls.getAndIncrement(), last)).then(send(call)))
                    .last()
                    .timeout(LONGEST_JOB, Mono.error(() -> new UnavailableException("A Hotdata job did not end")));
        });
    }

    private static Duration pause(int polls, Response last) {
        Duration doubled = FIRST_POLL.multipliedBy(1L << Math.min(polls, 10));
        return Collections.max(List.of(Collections.min(List.of(doubled, SLOWEST_POLL)), last.retryAfter()));
    }

    /** Completes when the work that {@code accepted} answered is done, be it at once or as a job. */
    Mono<Void> awaitJob(Response accepted) {
        JsonNode ticket = object(accepted);
        if (accepted.status() != 202) {
            return Mono.empty();
        }
        Set<String> ends = Set.of("succeeded", "failed", "partially_succeeded");
        return poll(get("job", "/v1/jobs/%s", text(ticket, "id")), job -> ends.contains(status(job)))
                .flatMap(job -> status(job).equals("succeeded")
                        ? Mono.empty()
                        : Mono.error(new Failures.JobFailed("job", status(job))));
    }

    void countDeferral() {
        meters.counter("hotmemory.hotdata.deferrals").increment();
    }

    private Timer requests(Call call, String status) {
        return meters.timer("hotmemory.hotdata.requests", "kind", call.kind(), "status", status);
    }

    private void countBytes(Call call, String direction, int bytes) {
        meters.counter("hotmemory.hotdata.bytes", "kind", call.kind(), "direction", direction)
                .increment(bytes);
    }

    static String status(Response response) {
        return response.json().path("status").asString("");
    }

    /** A gateway's page with a 200 must not pass for a success. */
    static JsonNode object(Response response) {
        JsonNode json = response.json();
        if (!json.isObject()) {
            throw Failures.malformed("a JSON object");
        }
        return json;
    }

    static String text(JsonNode object, String field) {
        if (!object.path(field).isString()) {
            throw Failures.malformed(field);
        }
        return object.path(field).asString();
    }

    static JsonNode array(JsonNode object, String field) {
        if (!object.path(field).isArray()) {
            throw Failures.malformed(field);
        }
        return object.path(field);
    }
}
