package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Terms;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A doc with its terms and quantized vectors: the costly part of indexing it, which needs no lock. */
public final class Analyzed {
    private static final Terms NO_TERMS = new Terms(Map.of(), 0);

    final Doc doc;
    final Terms terms;
    final @Nullable Quantized vector;
    final @Nullable Quantized cueVector;

    private Analyzed(Doc doc, Row row, boolean withTerms) {
        this.doc = doc;
        this.terms = withTerms ? Terms.of(row.record()) : NO_TERMS;
        this.vector = Quantized.of(row.vector());
        this.cueVector = Quantized.of(row.cueVector());
    }

    /**
     * What an index holds of one key.
     *
     * @param rows all its revisions, lowest first, for an index with history; else the current one, if any
     */
    public static List<Analyzed> ofKey(List<Revision> rows, boolean history, boolean terms) {
        List<Analyzed> analyzed = new ArrayList<>(rows.size());
        List<Doc> docs = history ? Doc.history(rows) : null;
        for (int i = 0; i < rows.size(); i++) {
            Doc doc = docs == null ? Doc.current(rows.get(i)) : docs.get(i);
            if (doc.from() < doc.until()) {
                analyzed.add(new Analyzed(doc, rows.get(i).row(), terms));
            }
        }
        return analyzed;
    }
}
