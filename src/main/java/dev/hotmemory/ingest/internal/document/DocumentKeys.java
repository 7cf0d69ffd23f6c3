package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.store.internal.rules.Support;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.Map;
import java.util.regex.Matcher;

/** Where one document is stored: its chunks under numbered keys, its header and its manifest in state entries. */
record DocumentKeys(Scope scope, String name) {
    static final String HEADER_PREFIX = "document/";
    static final String PAGE_PREFIX = "chunks/";

    /** Refuses a name that is no key, or leaves no room for a chunk's number. */
    static DocumentKeys of(Scope scope, String name) {
        Limits.requireBytes(
                RecordKey.of(scope, name).storedKey(), Limits.KEY_BYTES - "-100000".length(), "document's name");
        return new DocumentKeys(scope, name);
    }

    static DocumentKeys of(StateKey header) {
        return new DocumentKeys(Scope.ofPath(header.path()), header.name().substring(HEADER_PREFIX.length()));
    }

    StateKey header() {
        return StateKey.of(scope, HEADER_PREFIX + name);
    }

    StateKey page(int index) {
        return StateKey.of(scope, PAGE_PREFIX + index + "/" + name);
    }

    RecordKey chunk(int number) {
        String digits = Integer.toString(number);
        return RecordKey.of(scope, name + "-" + "0".repeat(Math.max(0, 4 - digits.length())) + digits);
    }

    /** The number of the chunk of this document that a source could name, or 0. */
    int numberIn(String source) {
        RecordId id = RecordId.parse(source).orElse(null);
        int number = id == null ? 0 : numberOf(id);
        return id != null && number > 0 && RecordKey.of(id).equals(chunk(number)) ? number : 0;
    }

    /** Whether a source could name a chunk of any document. */
    static boolean namesChunk(String source) {
        return RecordId.parse(source).filter(id -> numberOf(id) > 0).isPresent();
    }

    /** The payload that marks an episode as this document's. */
    Map<String, Object> mark() {
        return Json.copyOf(Map.of(Support.DOCUMENT, name));
    }

    boolean hasMarked(MemoryRecord record) {
        return record.isEpisode() && name.equals(record.payload().get(Support.DOCUMENT));
    }

    private static int numberOf(RecordId id) {
        Matcher numbered = Support.CHUNK_NUMBER.matcher(id.storedKey());
        return numbered.find() ? Integer.parseInt(numbered.group(1)) : 0;
    }
}
