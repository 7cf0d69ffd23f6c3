package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.util.List;
import java.util.stream.Stream;

/** The 64-bit values that the indexes hold in place of texts of any length. They are stored, so they must not change. */
final class Digests {
    private Digests() {}

    static long twin(Fingerprint fingerprint) {
        return 31 * fingerprint.digest() + fingerprint.scope().path().hashCode();
    }

    static long thread(Scope scope, String conversation) {
        return Fingerprint.digest(scope.path(), conversation);
    }

    /** The same throughout a tenant, so that one look-up covers a scope and all below it. */
    static long tag(Scope scope, String tag) {
        return Fingerprint.digest(scope.tenant().path(), tag);
    }

    static long citation(RecordKey cited) {
        return Fingerprint.digest(cited.scope().path() + "/", cited.storedKey());
    }

    /** Those of a record's tags, and of the keys of its own scope that it cites. */
    static List<Long> links(MemoryRecord record) {
        Stream<Long> citations = record.cited().map(id -> citation(RecordKey.of(id)));
        return Stream.concat(record.tags().stream().map(tag -> tag(record.scope(), tag)), citations)
                .distinct()
                .toList();
    }
}
