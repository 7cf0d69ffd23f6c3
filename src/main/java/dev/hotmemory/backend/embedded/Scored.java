package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Vectors;
import dev.hotmemory.value.MemoryRecord;
import java.util.Optional;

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

    void rescore(Reader reader, float[] query) {
        if (!exact) {
            exact = true;
            distance = exactly(reader, query, false, distance);
            cueDistance = exactly(reader, query, true, cueDistance);
        }
    }

    private double exactly(Reader reader, float[] query, boolean ofCues, double approximate) {
        if (Double.isNaN(approximate)) {
            return approximate;
        }
        float[] vector = reader.vector(doc.rowId(), ofCues);
        if (vector == null) { // A commit replaced or deleted the row during this search.
            Stored moved = reader.revision(record().id(), true);
            vector = moved == null
                    ? null
                    : ofCues ? moved.row().cueVector() : moved.row().vector();
        }
        return vector == null ? approximate : Vectors.distance(query, vector);
    }

    Candidate candidate() {
        return Candidate.of(
                record(), Optional.ofNullable(doc.place()), distance, cueDistance, textScore, words, termFrequencies);
    }
}
