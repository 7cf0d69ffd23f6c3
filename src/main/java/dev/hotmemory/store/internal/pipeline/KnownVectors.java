package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Row;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.support.Embeddings;
import dev.hotmemory.value.MemoryRecord;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The vectors of one flush, by text. It outlives a plan, so planning again embeds nothing twice. */
final class KnownVectors {
    private final boolean embeds;
    private final Map<String, float[]> vectors = new HashMap<>();
    private final Map<String, MemoryException> failures = new HashMap<>();

    KnownVectors(boolean embeds) {
        this.embeds = embeds;
    }

    /** Takes a stored row's vectors, for any row that has the same text. */
    void learn(Row row) {
        if (row.vector() != null) {
            vectors.putIfAbsent(row.record().content(), row.vector());
        }
        if (row.cueVector() != null && !row.record().cues().isEmpty()) {
            vectors.putIfAbsent(cueText(row.record()), row.cueVector());
        }
    }

    void learn(Embeddings.Result result) {
        MemoryException failure = result.failure();
        for (int i = 0; i < result.texts().size(); i++) {
            if (failure == null) {
                vectors.put(result.texts().get(i), result.vectors().get(i));
            } else {
                failures.put(result.texts().get(i), failure);
            }
        }
    }

    boolean hasFailures() {
        return !failures.isEmpty();
    }

    /** The texts of the row that are still to be embedded. Throws the embedder's failure if it has failed on one. */
    List<String> missing(Row row) {
        if (!embeds) {
            return List.of();
        }
        List<String> texts = new ArrayList<>(2);
        if (row.vector() == null) {
            texts.add(row.record().content());
        }
        if (lacksCueVector(row)) {
            texts.add(cueText(row.record()));
        }
        texts.removeIf(vectors::containsKey);
        for (String text : texts) {
            MemoryException failure = failures.get(text);
            if (failure != null) {
                throw failure;
            }
        }
        return texts;
    }

    boolean isIncomplete(Row row) {
        return embeds && row.lacksVector();
    }

    Row complete(Row row) {
        if (vectors.isEmpty()) {
            return row;
        }
        return new Row(
                row.record(),
                row.vector() == null ? vectors.get(row.record().content()) : row.vector(),
                lacksCueVector(row) ? vectors.get(cueText(row.record())) : row.cueVector());
    }

    private static boolean lacksCueVector(Row row) {
        return row.cueVector() == null && !row.record().cues().isEmpty();
    }

    private static String cueText(MemoryRecord record) {
        String cues = String.join("\n", record.cues());
        return Text.isBlank(cues)
                ? record.content()
                : cues; // Every row with cues has a cue vector, and models refuse blanks.
    }
}
