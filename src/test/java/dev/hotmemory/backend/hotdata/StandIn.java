package dev.hotmemory.backend.hotdata;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.internal.http.Http;
import dev.hotmemory.internal.http.Request;
import dev.hotmemory.internal.http.Response;
import dev.hotmemory.testing.Micromamba;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The stand-in for Hotdata, started on the loopback address once for this JVM. Without micromamba a test that needs it
 * is skipped, or with {@code CI=true} fails.
 */
public final class StandIn {
    private static final String FOLDER = "src/test/standin/";
    private static final Http HTTP = new Http(64 << 20);
    private static final Duration WAIT = Duration.ofSeconds(30);

    private static Process process;
    private static String url;
    private static JsonNode defaults;

    private StandIn() {}

    public static synchronized String url() {
        if (url == null) {
            Micromamba.require("The Hotdata tests need micromamba on the path");
            try {
                process = new ProcessBuilder("bash", FOLDER + "run-standin", "--exit-with-stdin")
                        .redirectError(ProcessBuilder.Redirect.INHERIT)
                        .start();
                url = requireNonNull(process.inputReader().readLine(), "The stand-in did not start; its log is above");
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
            defaults = control("GET", "config", Map.of());
        }
        return url;
    }

    /** For the stand-in and no other server, whatever the variables say, and with short waits. */
    public static HotdataBackend.Builder builder() {
        return new HotdataBackend.Builder(Map.of(
                        "HOTDATA_API_URL", url(), "HOTDATA_API_KEY", "test-key", "HOTDATA_WORKSPACE", "test-workspace"))
                .backoff(8, Duration.ofMillis(2), Duration.ofMillis(20))
                .lease(Duration.ofSeconds(10), Duration.ofMillis(300), Duration.ofMillis(500))
                .interval(Duration.ofMillis(1));
    }

    public static HotdataBackend backend(String name) {
        return builder().name(name).build();
    }

    /** Drops all databases, faults, counters and options. */
    public static void reset() {
        control("POST", "reset", Map.of());
        control("POST", "config", defaults);
    }

    static void configure(String option, Object value) {
        control("POST", "config", Map.of(option, value));
    }

    /** Adds a fault, given as names and values. A {@code Retry-After} of 0 keeps tests quick. */
    static void fault(Object... fields) {
        Map<Object, Object> fault = new HashMap<>(Map.of("retry_after", 0));
        for (int i = 0; i < fields.length; i += 2) {
            fault.put(fields[i], fields[i + 1]);
        }
        control("POST", "faults", fault);
    }

    /** Clears the faults, and says whether all were used up. */
    static boolean clearFaults() {
        boolean allHit = control("GET", "faults", Map.of()).isEmpty();
        control("DELETE", "faults", Map.of());
        return allHit;
    }

    /** The requests by kind since the last call. */
    public static Map<String, Integer> takeRequests() {
        Map<String, Integer> counts = new TreeMap<>();
        control("DELETE", "counters", Map.of())
                .path("requests")
                .forEachEntry((kind, count) -> counts.put(kind, count.asInt()));
        return counts;
    }

    static JsonNode api(String method, String path, Object body) {
        return send(request(method, path, body));
    }

    /** Creates an empty database, and returns its id. */
    static String create(String name, List<Table> tables) {
        List<?> declared = tables.stream()
                .map(table -> Map.of("name", table.name(), "key", List.of("id")))
                .toList();
        Map<String, ?> body = Map.of("name", name, "schemas", List.of(Map.of("name", "public", "tables", declared)));
        return api("POST", "/v1/databases", body).path("id").asString();
    }

    static List<String> databaseIds(String name) {
        return api("GET", "/v1/databases?search=" + name, Map.of())
                .path("databases")
                .valueStream()
                .filter(entry -> entry.path("name").asString().equals(name))
                .map(entry -> entry.path("id").asString())
                .toList();
    }

    /** The first column of a statement's rows. */
    static List<String> sql(String name, String sql) {
        Request query = request("POST", "/v1/query", Map.of("sql", sql));
        return send(query.withHeader("X-Database-Id", databaseIds(name).get(0)))
                .path("rows")
                .valueStream()
                .map(row -> row.path(0).asString())
                .toList();
    }

    /** Asserts that the Python library would read all of the database. */
    static void assertPythonReads(String name) {
        assertThat(python("check", url(), name)).isEqualTo("0 faults");
    }

    static String python(String... arguments) {
        url();
        List<String> command = new ArrayList<>(List.of(process.info().command().orElseThrow(), "-B"));
        command.add(FOLDER + "python-database.py");
        command.addAll(List.of(arguments));
        try (InputStream output =
                new ProcessBuilder(command).redirectErrorStream(true).start().getInputStream()) {
            return new String(output.readAllBytes(), StandardCharsets.UTF_8).strip();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static JsonNode control(String method, String what, Object body) {
        return api(method, "/_standin/" + what, body);
    }

    private static Request request(String method, String path, Object body) {
        Request request = Request.of(method, URI.create(url() + path), WAIT)
                .withHeader("Authorization", "Bearer test-key")
                .withHeader("X-Workspace-Id", "test-workspace");
        return method.equals("POST") ? request.withJson(body) : request;
    }

    private static JsonNode send(Request request) {
        Response response = HTTP.send(request).block();
        assertThat(response.isSuccess()).as("%s", response.json()).isTrue();
        return response.json();
    }
}
