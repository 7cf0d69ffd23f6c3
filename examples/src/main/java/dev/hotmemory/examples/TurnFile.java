package dev.hotmemory.examples;

import dev.hotmemory.value.Turn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Reads turns from JSON Lines: one object a line, with conversation, id, speaker, text and at. */
final class TurnFile {
    private static final JsonMapper JSON = JsonMapper.builder()
            .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
            .build();

    /** Year first, so that no date is ambiguous. Without a zone it is UTC, and without a time, midnight. */
    private static final DateTimeFormatter TIME = new DateTimeFormatterBuilder()
            .parseCaseInsensitive()
            .append(DateTimeFormatter.ISO_LOCAL_DATE)
            .optionalStart()
            .appendPattern("['T'][ ]")
            .append(DateTimeFormatter.ISO_LOCAL_TIME)
            .appendPattern("[ ][XXX][XX][X]")
            .optionalEnd()
            .parseDefaulting(ChronoField.HOUR_OF_DAY, 0)
            .parseDefaulting(ChronoField.OFFSET_SECONDS, 0)
            .toFormatter(Locale.ROOT)
            .withResolverStyle(java.time.format.ResolverStyle.STRICT);

    private TurnFile() {}

    /** A turn, with the number of its line. */
    record Line(long number, Turn turn) {}

    /** Fails with an {@link IllegalArgumentException} that names the first bad line. */
    @SuppressWarnings("StreamResourceLeak") // Flux.using closes it.
    static Flux<Line> read(Path file) {
        return Flux.using(() -> Files.lines(file), Flux::fromStream, Stream::close)
                .index((index, line) ->
                        Map.entry(index + 1, index == 0 && line.startsWith("\uFEFF") ? line.substring(1) : line))
                .filter(line -> !line.getValue().isBlank())
                .map(line -> parse(line.getKey(), line.getValue()))
                .onErrorMap(IOException.class, error -> new IllegalArgumentException("cannot be read: " + error))
                .onErrorMap(
                        UncheckedIOException.class,
                        error -> new IllegalArgumentException("cannot be read as UTF-8 text: " + error.getCause()))
                .subscribeOn(Schedulers.boundedElastic());
    }

    private static Line parse(long number, String line) {
        try {
            JsonNode row = JSON.readTree(line);
            Instant at = TIME.parse(field(row, "at", number).strip(), OffsetDateTime::from)
                    .toInstant();
            return new Line(
                    number,
                    Turn.of(
                            field(row, "conversation", number),
                            field(row, "id", number),
                            field(row, "speaker", number),
                            field(row, "text", number),
                            at));
        } catch (JacksonException e) {
            throw new IllegalArgumentException("line " + number + ": not one JSON object");
        } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                    "line " + number + ": \"at\" is " + e.getParsedString() + "; write it as 2026-03-02T09:00:00Z");
        }
    }

    private static String field(JsonNode row, String name, long number) {
        JsonNode value = row.path(name);
        if (!value.isString() && !value.isIntegralNumber()) {
            throw new IllegalArgumentException("line " + number + ": \"" + name + "\" is missing or is not text");
        }
        return value.asString();
    }
}
