package dev.hotmemory.backend;

import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;

/** Identifies equal knowledge in one exact scope, whatever its key. Episodes have none. */
public record Fingerprint(Scope scope, String subject, String normalizedContent) {
    public static Fingerprint of(MemoryRecord record) {
        return new Fingerprint(record.scope(), record.subject(), Text.normalize(record.content()));
    }

    /** A stable 64-bit digest of the subject and the content, for a backend to index. Stored, so it must not change. */
    public long digest() {
        return digest(subject, normalizedContent);
    }

    /** The same digest, of any two texts. */
    public static long digest(String first, String second) {
        long hash = 0xcbf29ce484222325L; // FNV-1a over UTF-16 units. A collision only costs an extra row in a snapshot.
        for (int i = 0; i < first.length(); i++) {
            hash = (hash ^ first.charAt(i)) * 0x100000001b3L;
        }
        hash *= 0x100000001b3L;
        for (int i = 0; i < second.length(); i++) {
            hash = (hash ^ second.charAt(i)) * 0x100000001b3L;
        }
        return hash;
    }

    @Override
    public String toString() {
        return "Fingerprint";
    }
}
