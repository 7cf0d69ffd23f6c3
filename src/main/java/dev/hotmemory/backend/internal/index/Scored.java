package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Vectors;
import dev.hotmemory.value.MemoryRecord;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** A doc with the signals of one search. Distances are approximate until {@link #rescore} has been called. */
final class Scored {
    final Doc doc;
    final double textScore;
    private final int words;
    private final int[] termFrequencies;
    private double distance;
    private double cueDistance;
    private boolean exact;

    Scored(Doc doc, double distance, double cueDistance, double textScore, int words, int[] termFrequencies) {
        this.doc = doc;
        this.distance = distance;
        this.cueDistance = cueDistance;
        this.textScore = textScore;
        this.words = words;
        this.termFrequencies = termFrequencies;
    }

    MemoryRecord record() {
        return doc.record();
    }

    double distance() {
        return distance;
    }

    double cueDistance() {
        return cueDistance;
    }

    void rescore(Function<Revision, @Nullable Row> stored, float[] query) {
        Row row = exact ? null : stored.apply(doc.revision());
        exact = true;
        if (row != null) {
            distance = exactly(query, row.vector(), distance);
            cueDistance = exactly(query, row.cueVector(), cueDistance);
        }
    }

    private static double exactly(float[] query, float @Nullable [] vector, double approximate) {
        return vector == null || Double.isNaN(approximate) ? approximate : Vectors.distance(query, vector);
    }

    Candidate candidate() {
        return Candidate.of(
                record(), Optional.ofNullable(doc.place()), distance, cueDistance, textScore, words, termFrequencies);
    }
}
