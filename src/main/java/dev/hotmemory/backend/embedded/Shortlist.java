package dev.hotmemory.backend.embedded;

import dev.hotmemory.value.MemoryRecord;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.ToDoubleFunction;

/** The best rows of one pool by one signal. */
final class Shortlist {
    private final int depth;
    private final ToDoubleFunction<Scored> cost;
    private final Comparator<MemoryRecord> ties;
    private final Comparator<Scored> order;
    private final Queue<Scored> worstFirst;

    Shortlist(int depth, ToDoubleFunction<Scored> cost, Comparator<MemoryRecord> ties) {
        this.depth = depth;
        this.cost = cost;
        this.ties = ties;
        this.order = (a, b) -> {
            int byCost = Double.compare(cost.applyAsDouble(a), cost.applyAsDouble(b));
            return byCost != 0 ? byCost : ties.compare(a.record(), b.record());
        };
        this.worstFirst = new PriorityQueue<>(order.reversed());
    }

    /** Whether a row that costs at least this much could still get in. */
    boolean admits(double leastCost, MemoryRecord record) {
        if (worstFirst.size() < depth) {
            return true;
        }
        Scored worst = worstFirst.element();
        double worstCost = cost.applyAsDouble(worst);
        return leastCost < worstCost || (leastCost == worstCost && ties.compare(record, worst.record()) < 0);
    }

    void offer(Scored row) {
        worstFirst.add(row);
        if (worstFirst.size() > depth) {
            worstFirst.remove();
        }
    }

    /** In any order. */
    Collection<Scored> rows() {
        return worstFirst;
    }

    List<Scored> best(int count) {
        return worstFirst.stream().sorted(order).limit(count).toList();
    }
}
