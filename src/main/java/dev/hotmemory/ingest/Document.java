package dev.hotmemory.ingest;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.ConflictException;
import dev.hotmemory.internal.text.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A named text to load, and how. It is checked when it is loaded. */
public final class Document {
    private static final int CHUNK_LENGTH = 2000;

    /** How many of the chunks that need a model have been through it. The write follows the last. */
    public record Progress(int done, int total) {}

    private final String name;
    private final String text;
    private final boolean markdown;
    private int chunkLength = CHUNK_LENGTH;
    private List<String> tags = List.of();
    private Map<String, Object> metadata = Map.of();
    private String actor = "";
    private @Nullable Instant observedAt;
    private @Nullable String expected;
    private Consumer<Progress> listener = progress -> {};

    private Document(String name, String text, boolean markdown) {
        this.name = requireNonNull(name, "name");
        this.text = requireNonNull(text, "text");
        this.markdown = markdown;
    }

    /** Cut at headings, then at blank lines. Each chunk starts with the headings that it stands under. */
    public static Document markdown(String name, String text) {
        return new Document(name, text, true);
    }

    /** Cut at blank lines only. */
    public static Document plainText(String name, String text) {
        return new Document(name, text, false);
    }

    /** The most characters in a chunk, not counting its headings. The default is 2,000. */
    public Document withChunkLength(int characters) {
        return with(copy -> copy.chunkLength = characters);
    }

    /** Stored with the document and on each of its chunks. */
    public Document withTags(String... tags) {
        return with(copy -> copy.tags = List.of(tags));
    }

    /** A JSON object that is stored with the document. */
    public Document withMetadata(Map<String, ?> metadata) {
        return with(copy -> copy.metadata = Json.copyOf(metadata));
    }

    /** The author of the new chunks and their facts. */
    public Document withActor(String actor) {
        return with(copy -> copy.actor = requireNonNull(actor, "actor"));
    }

    /** The date of the new chunks, against which the extractor reads words such as "yesterday". */
    public Document withObservedAt(Instant time) {
        return with(copy -> copy.observedAt = requireNonNull(time, "time"));
    }

    /**
     * Writes only if the stored document has this watermark, or with the empty text, if there is none. Otherwise the call
     * fails with {@link ConflictException}.
     */
    public Document expecting(String watermark) {
        return with(copy -> copy.expected = requireNonNull(watermark, "watermark"));
    }

    /** The listener is called one call at a time, on a thread that may block. */
    public Document onProgress(Consumer<Progress> listener) {
        return with(copy -> copy.listener = requireNonNull(listener, "listener"));
    }

    public String name() {
        return name;
    }

    public String text() {
        return text;
    }

    public boolean isMarkdown() {
        return markdown;
    }

    public int chunkLength() {
        return chunkLength;
    }

    public List<String> tags() {
        return tags;
    }

    public Map<String, Object> metadata() {
        return metadata;
    }

    public String actor() {
        return actor;
    }

    public @Nullable Instant observedAt() {
        return observedAt;
    }

    public @Nullable String expectedWatermark() {
        return expected;
    }

    public Consumer<Progress> listener() {
        return listener;
    }

    private Document with(Consumer<Document> change) {
        var copy = new Document(name, text, markdown);
        copy.chunkLength = chunkLength;
        copy.tags = tags;
        copy.metadata = metadata;
        copy.actor = actor;
        copy.observedAt = observedAt;
        copy.expected = expected;
        copy.listener = listener;
        change.accept(copy);
        return copy;
    }

    @Override
    public String toString() {
        return "Document[" + text.length() + " chars]";
    }
}
