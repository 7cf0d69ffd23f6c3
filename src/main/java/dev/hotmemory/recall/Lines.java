package dev.hotmemory.recall;

import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The default rendering: one line a record, which no stored text can break out of. */
record Lines(ZoneId zone, boolean withSources) implements Renderer {
    /** A closing tag, or one of the special tokens of chat templates. */
    private static final Pattern CLOSER = Pattern.compile("<(?=[ \\p{Cf}]*+[/|])");

    @Override
    public String render(MemoryRecord record) {
        String text = record.subject().isEmpty() ? record.content() : record.subject() + ": " + record.content();
        if (withSources && !record.sources().isEmpty()) {
            text += " (sources: "
                    + record.sources().stream()
                            .map(source -> shortened(source, record))
                            .collect(Collectors.joining(", "))
                    + ")";
        }
        text = Text.oneLine(text);
        text = text.indexOf('<') < 0 ? text : CLOSER.matcher(text).replaceAll("&lt;");
        String span = span(record);
        if (span.isEmpty()) {
            return text.startsWith("[") ? "\\" + text : text; // Or it could pose as dated.
        }
        return "[" + span + "] " + text;
    }

    private String span(MemoryRecord record) {
        Instant from = record.validFrom();
        Instant until = record.validUntil();
        if (until != null) {
            return (from == null ? "until " : day(from) + " to ") + day(until);
        }
        Instant at = from == null ? record.observedAt() : from;
        return at == null ? "" : day(at);
    }

    private String day(Instant time) {
        return LocalDate.ofInstant(time, zone).toString();
    }

    private static String shortened(String source, MemoryRecord record) {
        return RecordId.parse(source)
                .filter(id -> id.scope().equals(record.scope()))
                .map(id -> id.storedKey() + "@" + id.revision())
                .orElse(source);
    }
}
