package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A doc with its terms and quantized vectors: the costly part of indexing it, which needs no lock. */
record Analyzed(
        Doc doc,
        Terms terms,
        @Nullable Quantized vector,
        @Nullable Quantized cueVector) {
    private static final Terms NO_TERMS = new Terms(Map.of(), 0);

    /**
     * What an index holds of one key.
     *
     * @param rows all its revisions, lowest first, for an index with history; else the current one, if any
     */
    static List<Analyzed> ofKey(List<Stored> rows, boolean history, boolean terms) {
        List<Analyzed> analyzed = new ArrayList<>(rows.size());
        List<Doc> docs = history ? Doc.history(rows) : null;
        for (int i = 0; i < rows.size(); i++) {
            Doc doc = docs == null ? Doc.current(rows.get(i)) : docs.get(i);
            Row row = rows.get(i).row();
            if (doc.from() < doc.until()) {
                analyzed.add(new Analyzed(
                        doc,
                        terms ? Terms.of(row.record()) : NO_TERMS,
                        Quantized.of(row.vector()),
                        Quantized.of(row.cueVector())));
            }
        }
        return analyzed;
    }
}
