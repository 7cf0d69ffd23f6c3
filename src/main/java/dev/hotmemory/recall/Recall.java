package dev.hotmemory.recall;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a recall found. */
public final class Recall {
    /** A model that a recall can do without. */
    public enum Model {
        EMBEDDER,
        RERANKER
    }

    /**
     * An episode that a fact cites.
     *
     * @param text its content, or the start of it if it is {@code cut}; only the last chunk can be
     */
    public record Chunk(MemoryRecord episode, String text, boolean cut) {
        @Override
        public String toString() {
            return "Chunk[" + text.length() + " chars]";
        }
    }

    /**
     * Why a record ranked where it did.
     *
     * @param signals they add up to the score; one that played no part is absent
     */
    public record Explanation(RecordId id, double score, Map<Signal, Double> signals) {}

    /**
     * The facts that an observation sums up.
     *
     * @param complete false if some did not fit the budget
     */
    public record Evidence(MemoryRecord observation, List<MemoryRecord> facts, boolean complete) {}

    private final Block block;
    private final List<Evidence> evidence;
    private final List<Chunk> chunks;
    private final List<Explanation> explanations;
    private final Set<Model> missing;
    private final Timings timings;

    Recall(
            Block block,
            List<Evidence> evidence,
            List<Chunk> chunks,
            List<Explanation> explanations,
            Set<Model> missing,
            Timings timings) {
        this.block = block;
        this.evidence = evidence;
        this.chunks = chunks;
        this.explanations = explanations;
        this.missing = Set.copyOf(missing);
        this.timings = timings;
    }

    /** The block for the prompt: one line for each record, facts first, best first. Empty if nothing was found. */
    public String text() {
        return block.text();
    }

    /** The records of the block, in its order. */
    public List<MemoryRecord> records() {
        return block.records();
    }

    /** The results that did not fit the budget. */
    public List<RecordId> omitted() {
        return block.omitted();
    }

    /** Empty unless the query has a chunk budget. */
    public List<Chunk> chunks() {
        return chunks;
    }

    /** One for each observation of the block, in its order. Empty unless the query has an evidence budget. */
    public List<Evidence> evidence() {
        return evidence;
    }

    /** The entities of the block's records, in lower case and in its order, each with the records that are about it. */
    public Map<String, List<RecordId>> entities() {
        Map<String, List<RecordId>> entities = new LinkedHashMap<>();
        for (MemoryRecord record : records()) {
            record.entities()
                    .forEach(name -> entities.computeIfAbsent(name, none -> new ArrayList<>())
                            .add(record.id()));
        }
        return entities;
    }

    /** One for each record of the block that was ranked, in its order. Empty unless the query asks for them. */
    public List<Explanation> explanations() {
        return explanations;
    }

    /** Whether a model failed or missed the deadline, so that the block was made without it. */
    public boolean isDegraded() {
        return !missing.isEmpty();
    }

    /** The models that it had to do without. */
    public Set<Model> missing() {
        return missing;
    }

    public Timings timings() {
        return timings;
    }

    @Override
    public String toString() {
        return "Recall[" + records().size() + " records, " + omitted().size() + " omitted"
                + (isDegraded() ? ", degraded]" : "]");
    }
}
