package dev.hotmemory.backend.internal.index;

import java.util.Arrays;

/** Picks the lowest of many costs without sorting them all. A cost of NaN is never picked. */
final class Lowest {
    private Lowest() {}

    /** The positions, cheapest first, of the {@code count} lowest costs and of all within {@code slack} of the last of them. */
    static int[] positions(double[] costs, int count, double slack) {
        double limit = kth(costs, count) + slack;
        var found = new long[Math.min(costs.length, 64)];
        int size = 0;
        for (int i = 0; i < costs.length; i++) {
            if (costs[i] <= limit) {
                if (size == found.length) {
                    found = Arrays.copyOf(found, 2 * size);
                }
                int bits = Float.floatToIntBits((float) costs[i]);
                found[size++] = (long) (bits < 0 ? bits ^ Integer.MAX_VALUE : bits) << 32 | i;
            }
        }
        Arrays.sort(found, 0, size);
        return Arrays.stream(found, 0, size)
                .mapToInt(costAndPosition -> (int) costAndPosition)
                .toArray();
    }

    /** The k-th lowest cost, or infinity if there are fewer. */
    private static double kth(double[] costs, int k) {
        if (k >= costs.length) {
            return Double.POSITIVE_INFINITY;
        }
        var heap = new double[k]; // The highest is on top.
        Arrays.fill(heap, Double.POSITIVE_INFINITY);
        for (double cost : costs) {
            if (cost < heap[0]) {
                int at = 0;
                for (int child = 1; child < k; at = child, child = 2 * at + 1) {
                    child += child + 1 < k && heap[child + 1] > heap[child] ? 1 : 0;
                    if (heap[child] <= cost) {
                        break;
                    }
                    heap[at] = heap[child];
                }
                heap[at] = cost;
            }
        }
        return heap[0];
    }
}
