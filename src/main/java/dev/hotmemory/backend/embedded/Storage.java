package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.ClosedException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The connections to one database. On a file, each read has its own connection and snapshot, and waits for nothing. In
 * RAM there is only one connection, which reads and writes take in turn.
 */
final class Storage implements AutoCloseable {
    /** How long to wait for a lock that another connection holds. */
    static final String PATIENCE = "busy_timeout = 10000";

    private static final String[] WRITING = {
        PATIENCE,
        "synchronous = FULL",
        "fullfsync = ON",
        "secure_delete = ON",
        "cache_size = -32768",
        "wal_autocheckpoint = 4000",
        "journal_size_limit = 134217728"
    };
    /** The file is not mapped: a failing disk would then crash the JVM instead of failing a read. */
    private static final String[] READING = {PATIENCE, "query_only = ON", "cache_size = -8192"};

    private final @Nullable DatabaseFile file;
    private final Sql writing;
    private final Deque<Sql> idle = new ConcurrentLinkedDeque<>();
    private final ReadWriteLock lock = new ReentrantReadWriteLock(true);
    private final Lock use;
    private volatile Tail tail = new Tail(0, null);
    private boolean closed;

    private Storage(@Nullable DatabaseFile file, Sql writing) {
        this.file = file;
        this.writing = writing;
        this.use = file == null ? lock.writeLock() : lock.readLock();
    }

    static Storage open(@Nullable Path path) {
        if (path == null) {
            Sql sql = Sql.connect(":memory:", "secure_delete = ON", "temp_store = MEMORY");
            return new Storage(null, sql);
        }
        DatabaseFile file = DatabaseFile.claim(path);
        try {
            return new Storage(file, Sql.connect(file.location(), WRITING));
        } catch (RuntimeException | Error e) {
            file.close();
            throw e;
        }
    }

    /** Runs short work on one snapshot, which holds every commit that has completed. */
    <T> T read(Function<Reader, T> work) {
        if (file == null) {
            return write(sql -> work.apply(new Reader(sql, tail)));
        }
        return whileOpen(() -> {
            Sql reused = idle.pollFirst();
            Sql sql = reused != null ? reused : Sql.connect(requireNonNull(file).location(), READING);
            try {
                return sql.reading(() -> work.apply(snapshot(sql)));
            } finally {
                idle.addFirst(sql);
            }
        });
    }

    /** Whether a read never waits for the writer. */
    boolean readsAtOnce() {
        return file != null;
    }

    /** For one thread only. */
    <T> T write(Function<Sql, T> work) {
        return whileOpen(() -> work.apply(writing));
    }

    void run(Consumer<Sql> work) {
        write(sql -> {
            work.accept(sql);
            return true;
        });
    }

    Tail tail() {
        return tail;
    }

    /** To be called once the tail's entries are committed to the table. */
    void startNewTail(Tail next) {
        tail = next;
    }

    /** A tail completes a snapshot only if it was the current one both before and after the snapshot was taken. */
    private Reader snapshot(Sql sql) {
        while (true) {
            Tail before = tail;
            sql.number("SELECT 1 FROM store");
            if (tail == before) {
                return new Reader(sql, before);
            }
            sql.update("COMMIT");
            sql.update("BEGIN");
        }
    }

    private <T> T whileOpen(Supplier<T> work) {
        use.lock();
        try {
            if (closed) {
                throw new ClosedException();
            }
            return work.get();
        } finally {
            use.unlock();
        }
    }

    /** Waits for the reads that are under way. */
    @Override
    public void close() {
        lock.writeLock().lock();
        try (file;
                writing) {
            closed = true;
            idle.forEach(Sql::close);
        } finally {
            lock.writeLock().unlock();
        }
    }
}
