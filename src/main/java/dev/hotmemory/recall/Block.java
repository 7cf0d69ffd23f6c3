package dev.hotmemory.recall;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Fills a budget with whole records. One that does not fit is skipped, and a later, shorter one may still go in. */
final class Block {
    private final Renderer renderer;
    private final List<Budget> budgets;
    private final long[] used;
    private final SortedMap<Integer, Line> lines = new TreeMap<>();
    private final SortedMap<Integer, RecordId> omitted = new TreeMap<>();

    private record Line(MemoryRecord record, String text) {}

    Block(Renderer renderer, List<Budget> budgets) {
        this.renderer = renderer;
        this.budgets = budgets;
        this.used = new long[budgets.size()];
    }

    /** Offers a record for the end of the block. */
    void offer(MemoryRecord record) {
        offer(record, lines.size() + omitted.size());
    }

    /** Offers a record for a position, counted from 0, so that room can be given out in another order than the block's. */
    void offer(MemoryRecord record, int position) {
        String line = renderer.render(record);
        long[] after = used.clone();
        for (int i = 0; i < after.length; i++) {
            TokenCounter counter = budgets.get(i).counter();
            after[i] += counter.count(line) + (lines.isEmpty() ? 0L : counter.count("\n"));
            if (after[i] > budgets.get(i).size()) {
                omitted.put(position, record.id());
                return;
            }
        }
        System.arraycopy(after, 0, used, 0, used.length);
        lines.put(position, new Line(record, line));
    }

    String text() {
        return lines.values().stream().map(Line::text).collect(Collectors.joining("\n"));
    }

    List<MemoryRecord> records() {
        return lines.values().stream().map(Line::record).toList();
    }

    List<RecordId> omitted() {
        return List.copyOf(omitted.values());
    }
}
