package dev.hotmemory.backend.hotdata;

import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import reactor.core.publisher.Mono;

/** The table of the writers' claims to the lease, and the service's clock, by which they expire. */
final class Claims {
    /** Expired rows are deleted when there are this many, which keeps a release to one request as a rule. */
    private static final int PURGE_AT = 32;

    /** The parts of a {@link LookupSql} union that give a {@link Sight}. */
    static final String SQL =
            LookupSql.part("claim", "id", "expires", "CAST(ticket AS VARCHAR)") + " FROM " + Table.LEASE
                    + " UNION ALL "
                    + LookupSql.part("now", "''", "arrow_cast(now(), 'Timestamp(Millisecond, Some(\"UTC\"))')", "''");

    /**
     * One writer's wish to write.
     *
     * @param ticket its place in the queue; 0 while it has none, because it has just come or found no queue
     * @param expires in milliseconds of the service's clock
     */
    record Claim(String id, long ticket, long expires) {
        static final Comparator<Claim> QUEUE =
                Comparator.comparingLong(Claim::ticket).thenComparing(Claim::id);
    }

    /**
     * What one query saw of the other writers.
     *
     * @param rivals their claims that had not expired when the query was sent. A query may read its tables at different
     *     moments, so a writer that left during it may have written after the records were read.
     * @param contested whether any had not expired when the query ran
     */
    record Sight(List<Claim> rivals, boolean contested) {}

    /** A moment by both local clocks: the monotonic one stops while the machine sleeps, and the other can be set back. */
    record Moment(long nanos, long millis) {
        static Moment now() {
            return new Moment(System.nanoTime(), System.currentTimeMillis());
        }

        long millisSince() {
            return Math.max((System.nanoTime() - nanos) / 1_000_000, System.currentTimeMillis() - millis);
        }
    }

    private final Queries queries;
    private final TableWriter writer;
    private final String owner;
    private final AtomicLong serial = new AtomicLong();

    private Moment anchor = Moment.now();
    private long serviceTimeAtAnchor;
    private List<String> expired = List.of();

    private Claims(Queries queries, TableWriter writer, String owner) {
        this.queries = queries;
        this.writer = writer;
        this.owner = owner;
    }

    /** Reads the table once, to learn the time. */
    static Mono<Claims> open(Queries queries, TableWriter writer) {
        return writer.owner().map(owner -> new Claims(queries, writer, owner)).delayUntil(Claims::look);
    }

    String newId() {
        return owner + "-" + serial.incrementAndGet();
    }

    /** The latest that the service's clock can show now. The writers' own clocks need not agree with it. */
    synchronized long now() {
        return serviceTimeAtAnchor + anchor.millisSince();
    }

    Mono<Sight> look() {
        return Mono.defer(() -> {
            Moment sent = Moment.now();
            return queries.list(LookupSql.union(List.of(SQL))).map(rows -> sight(rows, sent));
        });
    }

    /** Reads the answer to a query that had {@link #SQL} among its parts. */
    synchronized Sight sight(List<Cells> rows, Moment sent) {
        long ran = LookupSql.rowsOf("now", rows)
                .findAny()
                .orElseThrow(() -> Failures.malformed("the time"))
                .number("revision");
        long trip = sent.millisSince() + 1;
        if (now() < ran || now() > ran + trip) {
            anchor = sent;
            serviceTimeAtAnchor = ran + 1;
        }
        List<Claim> all = LookupSql.rowsOf("claim", rows)
                .map(row -> new Claim(row.text("id"), Long.parseLong(row.text("content")), row.number("revision")))
                .toList();
        long longAgo = ran - Duration.ofMinutes(1).toMillis();
        expired = all.stream()
                .filter(claim -> claim.expires() < longAgo)
                .map(Claim::id)
                .toList();
        List<Claim> rivals = all.stream()
                .filter(claim -> !claim.id().startsWith(owner) && claim.expires() > ran - trip)
                .toList();
        return new Sight(rivals, rivals.stream().anyMatch(claim -> claim.expires() > ran));
    }

    static Write row(Claim claim, Write.Mode mode) {
        return Write.of(Table.LEASE, mode, List.of(claim.id(), claim.ticket(), claim.expires()));
    }

    Mono<Void> write(Write claim) {
        return writer.land(claim);
    }

    synchronized Mono<Void> purge() {
        return expired.size() < PURGE_AT ? Mono.empty() : writer.land(Write.delete(Table.LEASE, expired));
    }
}
