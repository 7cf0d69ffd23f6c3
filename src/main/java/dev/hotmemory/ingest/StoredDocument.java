package dev.hotmemory.ingest;

import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/**
 * What the store knows of a document.
 *
 * @param watermark differs after every write of the document
 * @param contentHash equal for two documents that have the same chunks in the same order
 * @param chunks the number of its last chunk
 */
public record StoredDocument(
        Scope scope,
        String name,
        String watermark,
        String contentHash,
        int chunks,
        List<String> tags,
        Map<String, Object> metadata,
        Instant updatedAt) {
    @Override
    public String toString() {
        return "StoredDocument[" + chunks + " chunks]";
    }
}
