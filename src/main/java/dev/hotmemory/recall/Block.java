package dev.hotmemory.recall;

import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** Fills a budget with whole records. One that does not fit is skipped, and a later, shorter one may still go in. */
final class Block {
    private final Renderer renderer;
    private final List<Budget> budgets;
    private final long[] used;
    private final StringJoiner text = new StringJoiner("\n");
    private final List<MemoryRecord> records = new ArrayList<>();
    private final List<RecordId> omitted = new ArrayList<>();

    Block(Renderer renderer, List<Budget> budgets) {
        this.renderer = renderer;
        this.budgets = budgets;
        this.used = new long[budgets.size()];
    }

    void offer(MemoryRecord record) {
        String line = renderer.render(record);
        long[] after = used.clone();
        for (int i = 0; i < after.length; i++) {
            TokenCounter counter = budgets.get(i).counter();
            after[i] += counter.count(line) + (records.isEmpty() ? 0L : counter.count("\n"));
            if (after[i] > budgets.get(i).size()) {
                omitted.add(record.id());
                return;
            }
        }
        System.arraycopy(after, 0, used, 0, used.length);
        text.add(line);
        records.add(record);
    }

    String text() {
        return text.toString();
    }

    List<MemoryRecord> records() {
        return List.copyOf(records);
    }

    List<RecordId> omitted() {
        return List.copyOf(omitted);
    }
}
