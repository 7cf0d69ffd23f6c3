package dev.hotmemory.internal.http;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import java.net.URI;
import java.net.URISyntaxException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * One HTTP request. Its address and headers may be credentials, so nothing prints them.
 *
 * @param uri sent byte for byte
 * @param body sent with an exact length, never chunked
 * @param timeout for the whole exchange, from waiting for a connection to the last byte
 */
@SuppressWarnings("ArrayRecordComponent") // Requests are never compared.
public record Request(String method, URI uri, Map<String, String> headers, byte[] body, Duration timeout) {
    public static Request of(String method, URI uri, Duration timeout) {
        return new Request(method, uri, Map.of(), new byte[0], timeout);
    }

    /** Parses an http or https address, or refuses it, naming {@code what} it is and not quoting it. */
    public static URI address(String url, String what) {
        String rule = "The " + what + " must be an http or https URL with a host and no user name";
        try {
            var uri = new URI(url.strip());
            boolean http = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
            RefusedException.require(http && uri.getHost() != null && uri.getRawUserInfo() == null, rule);
            return uri;
        } catch (URISyntaxException e) {
            throw new RefusedException(rule);
        }
    }

    /** Returns a value that is fit for a header, less outer white space, or refuses it without quoting it. */
    public static String headerValue(String value, String what) {
        String stripped = value.strip();
        RefusedException.require(
                !stripped.isEmpty() && stripped.chars().allMatch(c -> c >= ' ' && c <= '~'),
                "The " + what + " must be printable ASCII, and not empty");
        return stripped;
    }

    public Request withHeader(String name, String value) {
        var more = new LinkedHashMap<>(headers);
        more.put(name, headerValue(value, "header " + name));
        return new Request(method, uri, more, body, timeout);
    }

    public Request withBody(byte[] body) {
        return new Request(method, uri, headers, body, timeout);
    }

    public Request withJson(Object value) {
        return withHeader("Content-Type", "application/json").withBody(Json.MAPPER.writeValueAsBytes(value));
    }

    /** This request with its timeout cut to {@code left}, if that is shorter. */
    public Request within(Duration left) {
        return left.compareTo(timeout) < 0 ? new Request(method, uri, headers, body, left) : this;
    }

    @Override
    public String toString() {
        return "Request[" + method + ", " + body.length + " bytes]";
    }
}
