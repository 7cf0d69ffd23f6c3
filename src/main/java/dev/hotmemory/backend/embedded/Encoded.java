package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Row;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A row in its stored form, made before its commit reaches the writer's thread. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Encoded(Row row, byte[] record, byte @Nullable [] vector, byte @Nullable [] cueVector, List<byte[]> entries) {
    static Encoded of(Row row) {
        return new Encoded(
                row,
                RowCodec.encode(row.record()),
                RowCodec.encodeVector(row.vector()),
                RowCodec.encodeVector(row.cueVector()),
                Entries.of(row.record()));
    }

    /** The rows that a commit replaces or adds. */
    static List<Encoded> allOf(Commit commit) {
        List<Encoded> rows = new ArrayList<>();
        for (Commit.KeyChange change : commit.keys()) {
            change.replaced().forEach(row -> rows.add(of(row)));
            change.added().forEach(row -> rows.add(of(row)));
        }
        return rows;
    }
}
