package dev.hotmemory.backend.hotdata;

import dev.hotmemory.internal.http.HttpFailure;
import dev.hotmemory.internal.text.Text;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** Rows for one table, which land whole or not at all, and what is known of the attempts to land them. */
final class Write {
    enum Mode {
        /** New rows, which may go by a guarded INSERT. */
        INSERT,
        /** New rows that do no harm if they are stored twice. */
        REPEATABLE_INSERT,
        UPSERT,
        /** The only mode that a table without columns takes, short of replacing what a rival just wrote. */
        APPEND,
        DELETE
    }

    private final Table table;
    private final Mode mode;
    private final List<List<?>> rows;

    private final AtomicInteger effective = new AtomicInteger();
    private final AtomicInteger unanswered = new AtomicInteger();
    private volatile boolean landed;

    Write(Table table, Mode mode, List<List<?>> rows) {
        this.table = table;
        this.mode = mode;
        this.rows = rows;
    }

    static Write of(Table table, Mode mode, List<?> row) {
        return new Write(table, mode, List.of(row));
    }

    static Write delete(Table table, Collection<String> ids) {
        return new Write(table, Mode.DELETE, ids.stream().<List<?>>map(List::of).toList());
    }

    Table table() {
        return table;
    }

    Mode mode() {
        return mode;
    }

    List<List<?>> rows() {
        return rows;
    }

    List<Column> columns() {
        return mode == Mode.DELETE ? List.of(Column.ID) : table.columns();
    }

    /** About how many bytes the rows take as SQL or CSV. */
    long textBytes() {
        return rows.stream().mapToLong(Write::textBytes).sum();
    }

    private static long textBytes(@Nullable Object value) {
        if (value instanceof List<?> items) {
            return items.stream().mapToLong(item -> textBytes(item) + 3).sum();
        }
        if (value instanceof float[] vector) {
            return 12L * vector.length;
        }
        return value instanceof String text ? Text.utf8Length(text) : 30;
    }

    /** Notes one request that may apply the rows. */
    <T> Mono<T> attempt(Mono<T> request) {
        return request.doFirst(() -> {
                    effective.incrementAndGet();
                    unanswered.incrementAndGet();
                })
                .doOnError(HttpFailure.class, failure -> {
                    if (Failures.isHarmless(failure)) {
                        effective.decrementAndGet();
                    }
                    // An error code comes from the engine, which is then done. A gateway's answer says nothing of it.
                    if (Failures.isHarmless(failure) || !failure.code().isEmpty()) {
                        ended();
                    }
                });
    }

    /** Notes that the service has finished with one attempt. */
    void ended() {
        unanswered.decrementAndGet();
    }

    void landed() {
        landed = true;
    }

    boolean hasLanded() {
        return landed;
    }

    boolean mayHaveLanded() {
        return effective.get() > 0;
    }

    boolean mayStillLand() {
        return !landed && unanswered.get() > 0;
    }
}
