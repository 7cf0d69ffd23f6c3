package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** Answers a {@link Scan} in pages, from whichever entries lead to its rows soonest. */
final class Scans {
    private static final int PAGE_ROWS = 256;
    /** In bytes. It keeps a page quick when a filter rejects many small rows. */
    private static final int COST_OF_A_ROW = 1024;

    private final Scan scan;
    private final List<Scope> scopes;
    private final List<Range> ranges = new ArrayList<>();
    /** Ranges are merged in the order of what follows this many bytes. */
    private final int prefixBytes;

    private Scans(Reader reader, Scan scan) {
        this.scan = scan;
        this.scopes = Scope.outermost(scan.scopes());
        this.prefixBytes = scan.rows() == Scan.Rows.LISTED ? Entries.LIST_PREFIX_BYTES : 0;
        if (scan.rows() == Scan.Rows.LISTED) {
            for (Scope scope : scopes.isEmpty() ? tenants(reader) : scopes) {
                ranges.add(Range.of(Entries.newest(scope, narrowestFacet(scan.filter()))));
            }
        } else if (!scopes.isEmpty()) {
            scopes.forEach(scope -> ranges.add(Range.of(Entries.keysWithin(scope))));
        } else if (scan.rows() == Scan.Rows.CURRENT && scan.forgetBefore() != null) {
            byte[] last = Entries.lapsing(Micros.of(scan.forgetBefore())).toArray();
            ranges.add(new Range(Entries.lapsing(Long.MIN_VALUE).toArray(), Bytes.after(last)));
        } else {
            ranges.add(Range.of(Entries.keysWithin(null)));
        }
    }

    static Page<Row> firstPage(Reader reader, Scan scan) {
        return new Scans(reader, scan).page(reader, null, scan.limit());
    }

    /** All pages, from one snapshot. */
    static List<Row> all(Reader reader, Scan scan) {
        Page<Row> page = firstPage(reader, scan);
        List<Row> rows = new ArrayList<>(page.items());
        while (page.next() != null) {
            page = page.next().apply(reader);
            rows.addAll(page.items());
        }
        return rows;
    }

    private Page<Row> page(Reader reader, byte @Nullable [] after, long limit) {
        Queue<Position> positions = new PriorityQueue<>((a, b) -> compare(a.entry, b.entry));
        for (Range range : ranges) {
            advance(reader.entries(resume(range, after), range.end), positions);
        }
        List<Row> rows = new ArrayList<>();
        long bytes = 0;
        byte[] last = after;
        while (!positions.isEmpty() && rows.size() < limit) {
            byte[] entry = positions.element().entry;
            if (last != null && (rows.size() >= PAGE_ROWS || bytes >= Page.BYTES) && mayEndBetween(last, entry)) {
                byte[] end = last;
                return new Page<>(rows, next -> page(next, end, limit - rows.size()));
            }
            advance(positions.remove().cursor, positions);
            boolean repeated = last != null && compare(last, entry) == 0; // Deep scopes share a list.
            last = entry;
            Stored stored = repeated || !mayMatch(entry) ? null : reader.row(Entries.rowId(entry), scan.vectors());
            bytes += stored == null ? entry.length : stored.bytes() + COST_OF_A_ROW;
            if (stored != null && matches(stored.record())) {
                rows.add(stored.row());
            }
        }
        return new Page<>(rows, null);
    }

    private byte[] resume(Range range, byte @Nullable [] after) {
        if (after == null) {
            return range.start;
        }
        byte[] next = Entries.afterEveryCopyOf(after);
        System.arraycopy(range.start, 0, next, 0, prefixBytes);
        return Arrays.compareUnsigned(next, range.start) > 0 ? next : range.start;
    }

    /** The next page starts after every copy of the last entry, so this page must have seen them all. */
    private boolean mayEndBetween(byte[] last, byte[] next) {
        return compare(Entries.afterEveryCopyOf(last), next) <= 0;
    }

    private int compare(byte[] a, byte[] b) {
        return Arrays.compareUnsigned(a, prefixBytes, a.length, b, prefixBytes, b.length);
    }

    private static void advance(Cursor cursor, Queue<Position> positions) {
        byte[] entry = cursor.next();
        if (entry != null) {
            positions.add(new Position(entry, cursor));
        }
    }

    private boolean mayMatch(byte[] entry) {
        return scan.filter().kinds().contains(Entries.kind(entry));
    }

    private boolean matches(MemoryRecord record) {
        boolean wanted = switch (scan.rows()) {
            case LISTED -> record.isListed(scan.now());
            case CURRENT -> record.isCurrent();
            case EVERY -> true;
        };
        Instant horizon = scan.forgetBefore();
        return wanted
                && (horizon == null
                        || (record.forgetAfter() != null && record.forgetAfter().isBefore(horizon)))
                && (scopes.isEmpty() || scopes.stream().anyMatch(scope -> scope.covers(record.scope())))
                && scan.filter().matches(record);
    }

    private static String narrowestFacet(Filter filter) {
        if (filter.subject() != null && !filter.subject().isEmpty()) {
            return Entries.subject(filter.subject());
        }
        return filter.tags().isEmpty() ? Entries.ANY : Entries.tag(filter.tags().get(0));
    }

    private static List<Scope> tenants(Reader reader) {
        List<Scope> tenants = new ArrayList<>();
        byte[] end = Bytes.after(Entries.keysWithin(null));
        Stored first = reader.next(reader.entries(Entries.keysWithin(null)), false);
        while (first != null) {
            Scope tenant = first.record().scope().tenant();
            tenants.add(tenant);
            first = reader.next(reader.entries(Bytes.after(Entries.keysWithin(tenant)), end), false);
        }
        return tenants;
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Range(byte[] start, byte[] end) {
        static Range of(byte[] prefix) {
            return new Range(prefix, Bytes.after(prefix));
        }
    }

    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    private record Position(byte[] entry, Cursor cursor) {}
}
