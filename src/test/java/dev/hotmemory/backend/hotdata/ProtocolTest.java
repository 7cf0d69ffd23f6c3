package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Opening;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.internal.http.Backoff;
import dev.hotmemory.internal.http.Http;
import dev.hotmemory.internal.http.ScriptedServer;
import dev.hotmemory.internal.http.ScriptedServer.Received;
import dev.hotmemory.internal.http.ScriptedServer.Reply;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Mono;

/** What the stand-in cannot do, or need not be running for, against a scripted server. */
@Timeout(30)
class ProtocolTest {
    private static final String KEY = "secret-key";
    private static final Reply LOCKED = error(409, "RESOURCE_LOCKED");
    private static final Reply DONE = Reply.json(200, Map.of());

    private final ScriptedServer server = new ScriptedServer();
    private final ScriptedServer storage = new ScriptedServer();
    private final Settings settings = new Settings(
            "name",
            null,
            server.uri("/"),
            KEY,
            "space",
            false,
            Set.of(),
            Duration.ofSeconds(10),
            new Backoff(8, Duration.ofMillis(1), Duration.ofMillis(2), Duration.ofSeconds(20)),
            Duration.ofSeconds(10),
            Lease.Times.DEFAULT);
    private final Api api =
            Api.connect(settings, new Http(1 << 20), new SimpleMeterRegistry()).block();
    private final Database database = new Database("db", "conn");
    private final Queries queries = new Queries(api, database);

    @AfterEach
    void stop() {
        server.close();
        storage.close();
    }

    private static Reply error(int status, String code) {
        return Reply.json(status, Map.of("error", Map.of("code", code, "message", "near 'private text' with " + KEY)));
    }

    private static Reply rows(String... values) {
        return Reply.json(
                200,
                Map.of(
                        "columns",
                        List.of("v"),
                        "rows",
                        Stream.of(values).map(List::of).toList()));
    }

    private Reply upload(String id) {
        return Reply.json(
                201,
                Map.of(
                        "upload_id",
                        id,
                        "finalize_token",
                        "t",
                        "mode",
                        "single",
                        "url",
                        storage.url() + "/o?sig=a%2Fb"));
    }

    private List<String> query() {
        return queries.list("SELECT 1").onErrorMap(Failures::translate).block().stream()
                .map(row -> row.text("v"))
                .toList();
    }

    private Mono<Void> load() {
        return new TableWriter(api, database, queries)
                .land(Write.of(Table.CUE, Write.Mode.UPSERT, List.of("id", new float[] {1})));
    }

    private List<String> uris() {
        return server.received().stream().map(Received::uri).toList();
    }

    @Test
    void mapsEachFailureAndQuotesNoSecret() {
        record Case(Reply reply, Class<?> type, int requests) {}
        for (Case one : List.of(
                new Case(error(400, "BAD_REQUEST"), RefusedException.class, 1),
                new Case(Reply.json(401, Map.of("error", "invalid_api_key")), RefusedException.class, 1),
                new Case(error(409, "CONFLICT"), RefusedException.class, 1),
                new Case(Reply.of(302, KEY).withHeader("Location", storage.url()), RefusedException.class, 1),
                new Case(LOCKED, OverloadedException.class, 8),
                new Case(error(429, "OVERLOADED").withHeader("Retry-After", "3600"), OverloadedException.class, 1),
                new Case(Reply.of(502, "<html>private text</html>"), UnavailableException.class, 4),
                new Case(Reply.of(200, "<html>private text</html>"), UnavailableException.class, 1),
                new Case(DONE, UnavailableException.class, 1),
                new Case(Reply.drop(), UnavailableException.class, 4))) {
            int before = uris().size();
            server.otherwise(request -> one.reply());

            assertThatThrownBy(this::query).isInstanceOf(one.type()).satisfies(error -> {
                for (Throwable cause = error; cause != null; cause = cause.getCause()) {
                    assertThat(cause.toString()).doesNotContain(KEY, "private text");
                }
            });
            assertThat(uris()).hasSize(before + one.requests());
        }
        assertThat(storage.received()).isEmpty();
    }

    @Test
    void sendsAnInterruptedQueryAgain() {
        server.reply(
                Reply.json(202, Map.of("query_run_id", "a/b")),
                Reply.json(200, Map.of("status", "new-word")),
                Reply.json(200, Map.of("status", "interrupted")),
                rows("x"));

        assertThat(query()).containsExactly("x");
        assertThat(uris()).containsExactly("/v1/query", "/v1/query-runs/a%2Fb", "/v1/query-runs/a%2Fb", "/v1/query");
    }

    @Test
    void aRunWithNoResultIsNotAnEmptyResult() {
        server.reply(Reply.json(202, Map.of("query_run_id", "r")), Reply.json(200, Map.of("status", "succeeded")));
        assertThatThrownBy(this::query).isInstanceOf(UnavailableException.class);
    }

    @Test
    void pagesATruncatedResultInPagesThatFit() {
        server.reply(
                Reply.json(
                        200,
                        Map.of(
                                "columns",
                                List.of("v"),
                                "rows",
                                List.of(List.of("a")),
                                "truncated",
                                true,
                                "result_id",
                                "r")),
                Reply.json(202, Map.of("status", "processing")),
                error(413, "PAYLOAD_TOO_LARGE"),
                rows("b").withHeader("X-Total-Row-Count", "3"),
                rows("c").withHeader("X-Total-Row-Count", "3"));

        assertThat(query()).containsExactly("a", "b", "c");
        assertThat(uris())
                .endsWith(
                        "/v1/results/r?offset=1&limit=250&format=json", "/v1/results/r?offset=2&limit=250&format=json");
    }

    @Test
    void uploadsOnceWithoutTheKeyAndRepeatsOnlyTheLoad() {
        storage.reply(Reply.of(200, ""));
        server.reply(
                upload("u"),
                DONE,
                LOCKED,
                Reply.drop(),
                Reply.json(202, Map.of("id", "j")),
                Reply.of(502, "<html>"),
                Reply.json(200, Map.of("status", "succeeded")));

        load().block();

        assertThat(server.received())
                .filteredOn(request -> request.uri().endsWith("/loads"))
                .map(request -> request.json().path("upload_id").asString())
                .containsExactly("u", "u", "u");
        assertThat(storage.received()).singleElement().satisfies(put -> {
            assertThat(put.uri()).isEqualTo("/o?sig=a%2Fb");
            assertThat(put.headers()).doesNotContainKeys("authorization", "x-workspace-id", "content-type");
        });
    }

    @Test
    void startsANewUploadAfterAnExpiredAddressOrALostFinalize() {
        storage.reply(Reply.of(403, "<Error/>")).otherwise(request -> Reply.of(200, ""));
        server.reply(upload("expired"), upload("lost"), Reply.drop(), upload("good"), DONE, DONE);

        load().block();

        assertThat(uris())
                .filteredOn(uri -> uri.endsWith("finalize"))
                .containsExactly("/v1/uploads/lost/finalize", "/v1/uploads/good/finalize");
    }

    @Test
    void cutsPartsAtTheServersSizeAndAsksForMissingAddresses() {
        storage.otherwise(request -> Reply.of(200, "").withHeader("ETag", '"' + request.text() + '"'));
        server.reply(
                Reply.json(
                        201,
                        Map.of(
                                "upload_id",
                                "u",
                                "finalize_token",
                                "t",
                                "mode",
                                "multipart",
                                "part_size",
                                3,
                                "part_urls",
                                List.of(storage.url() + "/1"))),
                Reply.json(200, Map.of("parts", List.of(Map.of("part_number", 2, "url", storage.url() + "/2")))),
                DONE);

        new Uploads(api).upload("abcde".getBytes(StandardCharsets.UTF_8)).block();

        assertThat(server.received().get(2).json().path("parts"))
                .map(part -> part.path("e_tag").asString())
                .containsExactly("\"abc\"", "\"de\"");
    }

    @Test
    void discoversTheFirstActiveWorkspace() {
        server.reply(
                Reply.json(
                        200,
                        Map.of(
                                "workspaces",
                                List.of(Map.of("public_id", "idle"), Map.of("public_id", "active", "active", true)))),
                error(404, "NOT_FOUND"));
        HotdataBackend backend = new HotdataBackend.Builder(
                        Map.of("HOTDATA_API_URL", server.url() + "/v1/", "HOTDATA_API_KEY", KEY))
                .id("db")
                .build();

        assertThatThrownBy(() -> backend.open(new Opening(null, new SimpleMeterRegistry()))
                        .block())
                .hasMessageContaining("no such workspace or database");

        assertThat(uris()).containsExactly("/v1/workspaces", "/v1/databases/db");
        assertThat(server.received().get(1).headers())
                .containsEntry("x-workspace-id", "active")
                .containsEntry("authorization", "Bearer " + KEY);
    }

    @Test
    void refusesBadSettingsWithoutQuotingThem() {
        Supplier<HotdataBackend.Builder> named =
                () -> new HotdataBackend.Builder(Map.of()).url(server.url()).name("n");
        Map.of(
                        "HOTDATA_API_KEY", named.get(),
                        "API key", named.get().apiKey(KEY + "\nX"),
                        "URL", named.get().apiKey(KEY).url(KEY),
                        "name or an id", named.get().apiKey(KEY).id("i"))
                .forEach((word, builder) -> assertThatThrownBy(builder::build)
                        .isInstanceOf(RefusedException.class)
                        .hasMessageContaining(word)
                        .hasMessageNotContaining(KEY));
    }
}
