package dev.hotmemory.jmh;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.hotdata.HotdataBackend;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The tests' stand-in for Hotdata, on the loopback address. It needs micromamba, and ends when it is closed. */
final class StandIn implements AutoCloseable {
    private final HttpClient http =
            HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    private final Process process;
    private final String url;

    StandIn(String... options) throws IOException {
        Path launcher = Path.of(System.getProperty("hotmemory.root", "."), "src/test/standin/run-standin");
        List<String> command = new ArrayList<>(List.of("bash", launcher.toString(), "--exit-with-stdin"));
        command.addAll(List.of(options));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        url = requireNonNull(process.inputReader().readLine(), "The stand-in did not start; its log is above");
    }

    String url() {
        return url;
    }

    /** With default settings, whatever the HOTDATA variables say. */
    static HotdataBackend backend(String url, String name) {
        return HotdataBackend.builder()
                .name(name)
                .url(url)
                .apiKey("test-key")
                .workspace("test-workspace")
                .build();
    }

    /** Calls a control endpoint, such as {@code DELETE counters} or {@code POST faults}. */
    JsonNode control(String method, String what, String json) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url + "/_standin/" + what))
                .header("Content-Type", "application/json")
                .method(method, HttpRequest.BodyPublishers.ofString(json))
                .build();
        return JsonMapper.shared()
                .readTree(http.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                        .join()
                        .body());
    }

    @Override
    public void close() throws IOException {
        process.getOutputStream().close();
    }
}
