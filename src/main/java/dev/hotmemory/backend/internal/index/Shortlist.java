package dev.hotmemory.backend.internal.index;

import dev.hotmemory.value.MemoryRecord;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** The best rows of one pool by one signal, best first. It is quickest when they are offered in about that order. */
final class Shortlist {
    private final int depth;
    private final ToDoubleFunction<Scored> cost;
    private final Comparator<MemoryRecord> ties;
    private final List<Scored> rows = new ArrayList<>();

    Shortlist(int depth, ToDoubleFunction<Scored> cost, Comparator<MemoryRecord> ties) {
        this.depth = depth;
        this.cost = cost;
        this.ties = ties;
    }

    /** Whether a row that costs at least this much could still get in. */
    boolean admits(double leastCost, Doc doc) {
        return rows.size() < depth || precedes(leastCost, doc, depth - 1);
    }

    void offer(Scored row) {
        double rowCost = cost.applyAsDouble(row);
        int low = 0;
        int high = rows.size();
        for (int probe = high - 1; low < high; probe = (low + high) >>> 1) {
            if (precedes(rowCost, row.doc, probe)) {
                high = probe;
            } else {
                low = probe + 1;
            }
        }
        rows.add(low, row);
        if (rows.size() > depth) {
            rows.remove(depth);
        }
    }

    List<Scored> rows() {
        return rows;
    }

    List<Scored> best(int count) {
        return rows.subList(0, Math.min(count, rows.size()));
    }

    private boolean precedes(double rowCost, Doc doc, int position) {
        Scored other = rows.get(position);
        double otherCost = cost.applyAsDouble(other);
        return rowCost < otherCost || (rowCost == otherCost && ties.compare(doc.record(), other.record()) < 0);
    }
}
