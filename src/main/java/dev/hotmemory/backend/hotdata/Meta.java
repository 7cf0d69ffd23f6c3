package dev.hotmemory.backend.hotdata;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.error.RefusedException;
import java.util.List;
import java.util.Optional;

/** The row that names the database's embedding model. It is written last, so it also says that provisioning is done. */
final class Meta {
    /** Python needs a model and a vector on every row, so a database without them has this model, and zeros. */
    static final EmbeddingSpace NO_MODEL = new EmbeddingSpace("none", 1);

    /** A part of a {@link LookupSql} union. */
    static final String SQL = LookupSql.part("meta", "CAST(schema_version AS VARCHAR)", "dimensions", "model")
            + " FROM " + Table.META + " WHERE id = 'meta'";

    private static final long VERSION = 1;

    private Meta() {}

    static Optional<EmbeddingSpace> of(List<Cells> rows) {
        List<Cells> found = LookupSql.rowsOf("meta", rows).toList();
        RefusedException.require(found.size() <= 1, "The Hotdata database has several meta rows");
        return found.stream().findAny().map(row -> {
            RefusedException.require(
                    row.text("id").equals(Long.toString(VERSION)),
                    "The Hotdata database has schema version " + row.text("id") + ", and this library reads "
                            + VERSION);
            return new EmbeddingSpace(row.text("content"), (int) row.number("revision"));
        });
    }

    static Write row(EmbeddingSpace space, Write.Mode mode) {
        return Write.of(Table.META, mode, List.of("meta", VERSION, space.model(), (long) space.dimensions()));
    }
}
