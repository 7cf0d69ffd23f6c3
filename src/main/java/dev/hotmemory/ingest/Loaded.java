package dev.hotmemory.ingest;

import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What a load or an append did.
 *
 * @param watermark the document's version afterwards, for {@link Document#expecting}; empty for a single episode
 * @param chunks every chunk of the given text, in order
 * @param removed how many chunks of the previous version went with nothing in their place
 * @param facts what became of each distinct fact that this call extracted
 * @param retired the revisions of the facts that were deleted, as nothing supports them any more
 */
public record Loaded(String watermark, List<Chunk> chunks, int removed, List<Written> facts, List<RecordId> retired) {
    /** How a chunk compares with the previous version. */
    public enum Outcome {
        NEW,
        /** It took the place of a chunk whose text is gone. */
        CHANGED,
        /** The previous version had its text under another number. */
        MOVED,
        UNCHANGED,
        /** It is blank. It keeps its number and is not stored. */
        SKIPPED
    }

    /**
     * One chunk.
     *
     * @param id its episode; null if it was skipped
     * @param extractedTokens an estimate of the tokens of its text if this call gave it to the extractor, and otherwise 0
     */
    public record Chunk(
            int number, Outcome outcome, @Nullable RecordId id, long extractedTokens) {}

    public Loaded {
        chunks = List.copyOf(chunks);
        facts = List.copyOf(facts);
        retired = List.copyOf(retired);
    }

    public long count(Outcome outcome) {
        return chunks.stream().filter(chunk -> chunk.outcome() == outcome).count();
    }

    /** The ids of the stored chunks, in order. */
    public List<RecordId> episodes() {
        return chunks.stream().map(Chunk::id).filter(Objects::nonNull).toList();
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%d new, %d changed, %d moved, %d unchanged, %d removed, %d skipped; %d facts, %d retired",
                count(Outcome.NEW),
                count(Outcome.CHANGED),
                count(Outcome.MOVED),
                count(Outcome.UNCHANGED),
                removed,
                count(Outcome.SKIPPED),
                facts.size(),
                retired.size());
    }
}
