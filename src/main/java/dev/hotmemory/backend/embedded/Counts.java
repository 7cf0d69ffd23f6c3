package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** Counts records by exact scope and kind. */
final class Counts {
    private Counts() {}

    static List<Count> of(Storage storage, List<Scope> scopes, Instant now) {
        Map<List<Object>, Count> counts = new HashMap<>();
        Scan scan = Scan.of(scopes, Scan.Rows.EVERY, Filter.any(), now);
        Function<Reader, Page<Row>> next = reader -> Scans.firstPage(reader, scan);
        while (next != null) {
            Page<Row> page = storage.read(next);
            for (Row row : page.items()) {
                MemoryRecord record = row.record();
                var one = new Count(record.scope(), record.kind(), record.isListed(now) ? 1 : 0, record.createdAt());
                counts.merge(List.of(record.scope(), record.kind()), one, Counts::sum);
            }
            next = page.next();
        }
        return List.copyOf(counts.values());
    }

    private static Count sum(Count a, Count b) {
        return new Count(
                a.scope(), a.kind(), a.listed() + b.listed(), Collections.max(List.of(a.lastWrite(), b.lastWrite())));
    }
}
