package dev.hotmemory.internal.http;

import dev.hotmemory.internal.text.Json;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/**
 * A whole answer, of any status.
 *
 * @param headers by name in lower case
 */
@SuppressWarnings("ArrayRecordComponent") // Responses are never compared.
public record Response(int status, Map<String, String> headers, byte[] body) {
    private static final Pattern NUMBER = Pattern.compile("\\d{1,9}(\\.\\d{1,9})?");

    public boolean isSuccess() {
        return status / 100 == 2;
    }

    public Optional<String> header(String name) {
        return Optional.ofNullable(headers.get(name.toLowerCase(Locale.ROOT)));
    }

    /** Parses the body. A missing node stands for one that is not JSON, such as a gateway's HTML. */
    public JsonNode json() {
        try {
            return Json.MAPPER.readTree(body);
        } catch (JacksonException e) { // Its message would quote the body.
            return MissingNode.getInstance();
        }
    }

    /** The wait that {@code Retry-After-Ms} or {@code Retry-After} (seconds or a date) asks for, else zero. */
    public Duration retryAfter() {
        return header("Retry-After-Ms")
                .flatMap(value -> number(value, 1))
                .or(() -> header("Retry-After")
                        .flatMap(value -> number(value, 1000).or(() -> until(value))))
                .orElse(Duration.ZERO);
    }

    private static Optional<Duration> number(String value, int millisEach) {
        return Optional.of(value)
                .filter(NUMBER.asMatchPredicate())
                .map(number -> Duration.ofMillis((long) Math.ceil(Double.parseDouble(number) * millisEach)));
    }

    private static Optional<Duration> until(String date) {
        try {
            Instant time = DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from);
            return Optional.of(Duration.between(Instant.now(), time)).filter(wait -> !wait.isNegative());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }

    @Override
    public String toString() {
        return "Response[" + status + ", " + body.length + " bytes]";
    }
}
