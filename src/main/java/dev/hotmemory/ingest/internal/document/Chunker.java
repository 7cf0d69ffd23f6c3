package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Limits;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Cuts a text exactly as the Python library does, so that neither sees the other's chunks as edits: into sections, those
 * that are too long into blocks, those into pieces, and the pieces packed into chunks. Lengths count code points.
 */
final class Chunker {
    /** A document of the largest size has about a third as many at the default length. */
    static final int MAX_CHUNKS = 100_000;

    private static final Pattern DELIMITER_CELL = Pattern.compile(":?-++:?");

    private final int limit;
    private final String title;
    private final List<Line> path = new ArrayList<>();
    private final List<String> chunks = new ArrayList<>();
    private final Joined body = new Joined("\n\n");
    private String prefix = "";
    private long total;

    private Chunker(int limit, String title) {
        this.limit = limit;
        this.title = title;
    }

    /** The chunks in order. One may be blank, in a text without headings. */
    static List<String> cut(String text, int limit, boolean markdown) {
        RefusedException.require(limit > 0, "A chunk length must be positive");
        Limits.requireBytes(text, Limits.DOCUMENT_BYTES, "document");
        List<Line> lines = Line.split(Text.storable(text.startsWith("\uFEFF") ? text.substring(1) : text));
        String title = lines.stream()
                .filter(line -> markdown && line.level() > 0)
                .findFirst()
                .map(heading -> Line.trim(heading.text()))
                .orElse("");
        var chunker = new Chunker(limit, title);
        if (markdown) {
            chunker.sections(lines);
        } else {
            blocks(lines).forEach(chunker::block);
        }
        chunker.finishChunk();
        return chunker.chunks;
    }

    private void sections(List<Line> lines) {
        int start = 0;
        for (int i = 0; i < lines.size(); i++) {
            int level = lines.get(i).level();
            if (level > 0) {
                section(lines.subList(start, i));
                path.removeIf(heading -> heading.level() >= level);
                path.add(lines.get(i));
                start = i;
            }
        }
        section(lines.subList(start, lines.size()));
    }

    private void section(List<Line> lines) {
        int start = 0;
        int end = lines.size();
        while (start < end && lines.get(start).isBlank()) {
            start++;
        }
        while (start < end && lines.get(end - 1).isBlank()) {
            end--;
        }
        if (start == end) {
            return;
        }
        List<String> trimmed =
                lines.subList(start, end).stream().map(Line::text).toList();
        if (length(trimmed) <= limit) {
            pack(String.join("\n", trimmed));
            return;
        }
        List<List<String>> blocks = blocks(lines);
        List<String> first = blocks.get(0);
        boolean loneHeading = !path.isEmpty() && first.size() == 1 && blocks.size() > 1;
        if (loneHeading && length(first) + 2 + length(blocks.get(1)) <= limit) {
            first.add("");
            first.addAll(blocks.remove(1));
        }
        blocks.forEach(this::block);
    }

    private static List<List<String>> blocks(List<Line> lines) {
        List<List<String>> blocks = new ArrayList<>();
        boolean open = false;
        for (Line line : lines) {
            boolean divides = !line.fenced() && line.isBlank();
            if (!divides) {
                if (!open) {
                    blocks.add(new ArrayList<>());
                }
                blocks.get(blocks.size() - 1).add(line.text());
            }
            open = !divides;
        }
        return blocks;
    }

    private void block(List<String> lines) {
        String header = hasTableHeader(lines) ? lines.get(0) + "\n" + lines.get(1) : "";
        var piece = new Joined("\n");
        for (String line : lines) {
            for (String part : slices(line)) {
                if (piece.overflowsWith(part)) {
                    pack(piece.take());
                    if (!header.isEmpty() && isRow(part) && length(List.of(header, part)) <= limit) {
                        piece.add(header);
                    }
                }
                piece.add(part);
            }
        }
        pack(piece.take());
    }

    private boolean hasTableHeader(List<String> lines) {
        return lines.size() > 2
                && isRow(lines.get(0))
                && 2 * length(lines.subList(0, 2)) < limit
                && isDelimiterRow(lines.get(1));
    }

    private static boolean isRow(String line) {
        return Line.trim(line).startsWith("|");
    }

    private static boolean isDelimiterRow(String line) {
        String cells = Line.trim(line);
        cells = cells.startsWith("|") ? cells.substring(1) : cells;
        cells = cells.endsWith("|") ? cells.substring(0, cells.length() - 1) : cells;
        return Arrays.stream(cells.split("\\|", -1))
                .allMatch(cell -> DELIMITER_CELL.matcher(Line.trim(cell)).matches());
    }

    private List<String> slices(String line) {
        if (line.length() <= limit) {
            return List.of(line);
        }
        List<String> parts = new ArrayList<>();
        int start = 0;
        for (int left = Text.length(line); left > 0; left -= limit) {
            int end = line.offsetByCodePoints(start, Math.min(left, limit));
            parts.add(line.substring(start, end));
            requireFew(parts);
            start = end;
        }
        return parts;
    }

    private void pack(String piece) {
        if (body.overflowsWith(piece)) {
            finishChunk();
        }
        if (body.isEmpty() && !title.isEmpty()) {
            List<String> labels = new ArrayList<>(List.of(title));
            for (Line heading : path) {
                String label = Line.trim(heading.text());
                if (!label.equals(labels.get(labels.size() - 1))) {
                    labels.add(label);
                }
            }
            prefix = String.join(" > ", labels) + "\n\n";
        }
        body.add(piece);
    }

    private void finishChunk() {
        if (body.isEmpty()) {
            return;
        }
        String chunk = Limits.requireBytes(prefix + body.take(), Limits.TEXT_BYTES, "chunk, with its headings,");
        chunks.add(chunk);
        requireFew(chunks);
        total += chunk.length();
        RefusedException.require(
                total <= 2L * Limits.DOCUMENT_BYTES,
                "With headings repeated in each, the document's chunks are over the limit of 128 MiB");
    }

    private static void requireFew(List<String> chunks) {
        requireCount(chunks.size());
    }

    static void requireCount(int chunks) {
        RefusedException.require(chunks <= MAX_CHUNKS, "The document is over the limit of 100,000 chunks");
    }

    private static long length(List<String> lines) {
        long length = lines.size() - 1L;
        for (String line : lines) {
            length += Text.length(line);
        }
        return length;
    }

    /** Texts with a separator between them, up to the limit. */
    private final class Joined {
        private final String separator;
        private final List<String> parts = new ArrayList<>();
        private long length;

        Joined(String separator) {
            this.separator = separator;
        }

        boolean isEmpty() {
            return parts.isEmpty();
        }

        boolean overflowsWith(String part) {
            return !isEmpty() && length + Text.length(part) > limit;
        }

        void add(String part) {
            parts.add(part);
            length += Text.length(part) + separator.length();
        }

        String take() {
            String joined = String.join(separator, parts);
            parts.clear();
            length = 0;
            return joined;
        }
    }
}
