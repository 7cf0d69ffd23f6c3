package dev.hotmemory.lifecycle;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Row;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns the lines of one export into writes, and refuses the first that is out of place or malformed. */
final class ExportReader {
    /** A record's 2 MiB with every character escaped, and its vectors. */
    private static final int LINE_BYTES = 16 << 20;

    private enum Part {
        START,
        RECORDS,
        STATES,
        END
    }

    private final @Nullable Scope within;
    private final @Nullable EmbeddingSpace ours;
    private final List<Row> history = new ArrayList<>();
    private @Nullable EmbeddingSpace theirs;
    private Part part = Part.START;
    private long line;
    private long historyLine;
    private long items;

    ExportReader(@Nullable Scope within, @Nullable EmbeddingSpace ours) {
        this.within = within;
        this.ours = ours;
    }

    /** The write that this line completes, if any. */
    @Nullable
    Restore next(String text) {
        line++;
        try {
            String json = Limits.requireBytes(
                    line == 1 && text.startsWith("\uFEFF") ? text.substring(1) : text, LINE_BYTES, "line");
            if (Text.isBlank(json)) {
                return null;
            }
            var fields = new Fields(json);
            Restore write = read(fields);
            fields.requireNoOthers();
            RefusedException.require(
                    write == null || within == null || within.covers(write.scope()),
                    "It lies outside the scope to import into");
            return write;
        } catch (RefusedException refusal) {
            throw Restore.at(line, refusal);
        }
    }

    void finish() {
        RefusedException.require(
                part == Part.END, "The import is cut short: it stops after line " + line + ", with no end line");
    }

    private @Nullable Restore read(Fields fields) {
        String type = fields.optionalText("type");
        RefusedException.require(part != Part.END, "It follows the end line. Import each export by itself.");
        if (part == Part.START) {
            RefusedException.require("header".equals(type), "It is not the header of a hotmemory export");
            theirs = Format.readHeader(fields);
            part = Part.RECORDS;
            return null;
        }
        if ("record".equals(type)) {
            RefusedException.require(part == Part.RECORDS, "A record cannot follow a state entry");
            items++;
            return add(RecordLine.read(fields, theirs));
        }
        RefusedException.require(history.isEmpty(), "The next revision of the record before it is missing");
        if ("state".equals(type)) {
            part = Part.STATES;
            items++;
            return new Restore.Entry(line, Format.readStateKey(fields), Format.readStateValue(fields));
        }
        RefusedException.require("end".equals(type), "The field 'type' must be record, state or end");
        long expected = fields.number("items");
        RefusedException.require(
                expected == items, "The export had " + expected + " records and state entries, but " + items + " came");
        part = Part.END;
        return null;
    }

    private @Nullable Restore add(Row row) {
        MemoryRecord record = row.record();
        if (history.isEmpty()) {
            RefusedException.require(record.revision() == 1, "A key's revisions must start at 1");
            historyLine = line;
        } else {
            MemoryRecord before = history.get(history.size() - 1).record();
            RefusedException.require(
                    record.id().equals(before.supersededBy()), "The next revision of the record before it is missing");
            RefusedException.require(
                    record.isEpisode() == before.isEpisode(),
                    "A key cannot change between an episode and another kind");
        }
        history.add(ours != null && ours.equals(theirs) ? row : Row.of(record));
        if (!record.isCurrent()) {
            return null;
        }
        var write = new Restore.History(historyLine, List.copyOf(history));
        history.clear();
        return write;
    }
}
