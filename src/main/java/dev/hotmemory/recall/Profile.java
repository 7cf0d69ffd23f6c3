package dev.hotmemory.recall;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.Map;

/**
 * What is known about one subject.
 *
 * @param text the block for the prompt: facts, then profile entries, then procedures, each newest first
 * @param records those of the block, in its order
 * @param complete whether every record of the subject is in the block
 * @param counts for each scope that holds anything, in order, its current records of any subject, without episodes
 */
public record Profile(String text, List<MemoryRecord> records, boolean complete, Map<Scope, Long> counts) {
    @Override
    public String toString() {
        return "Profile[" + records.size() + " records]";
    }
}
