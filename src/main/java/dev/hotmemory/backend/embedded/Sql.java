package dev.hotmemory.backend.embedded;

import dev.hotmemory.error.MemoryException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteConfig;

/** One SQLite connection with its prepared statements, for one thread at a time. Throws only {@link MemoryException}s. */
final class Sql implements AutoCloseable {
    /** Reads as much of a result as it needs. */
    interface Result<T> {
        T read(ResultSet rows) throws SQLException;
    }

    private static final int ROWS_PER_INSERT = 32;

    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    private Sql(Connection connection) {
        this.connection = connection;
    }

    /** Connects, and applies the {@code pragmas}. */
    static Sql connect(String location, String... pragmas) {
        var config = new SQLiteConfig();
        config.setGetGeneratedKeys(false);
        config.setBusyTimeout(0);
        Sql sql;
        try {
            sql = new Sql(config.createConnection("jdbc:sqlite:" + location));
        } catch (SQLException e) {
            throw Failures.of(e);
        }
        try {
            // In auto-commit mode the driver runs two statements of its own after each of ours.
            sql.connection.setAutoCommit(false);
            sql.run("COMMIT");
            for (String pragma : pragmas) {
                sql.run("PRAGMA " + pragma);
            }
            return sql;
        } catch (SQLException | RuntimeException e) {
            sql.close();
            throw Failures.of(e);
        }
    }

    /** Runs a statement that is not worth keeping prepared. */
    void run(String sql) {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw Failures.of(e);
        }
    }

    <T> T query(String sql, Result<T> result, @Nullable Object... parameters) {
        try (ResultSet rows = bind(sql, parameters).executeQuery()) {
            return result.read(rows);
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    <T> Optional<T> first(String sql, Result<T> row, @Nullable Object... parameters) {
        return query(sql, rows -> rows.next() ? Optional.of(row.read(rows)) : Optional.empty(), parameters);
    }

    /** The first column of the first row, or 0 if there is none. */
    long number(String sql, @Nullable Object... parameters) {
        return query(sql, rows -> rows.next() ? rows.getLong(1) : 0L, parameters);
    }

    void update(String sql, @Nullable Object... parameters) {
        try {
            bind(sql, parameters).executeUpdate();
        } catch (SQLException e) {
            throw failed(sql, e);
        }
    }

    /** Inserts rows of one column, many to a statement, as a call into SQLite costs about as much as such a row. */
    void insertEach(String insertInto, Stream<byte[]> values) {
        String many = insertInto + " VALUES (?)" + ",(?)".repeat(ROWS_PER_INSERT - 1);
        List<byte[]> waiting = new ArrayList<>();
        values.forEach(value -> {
            waiting.add(value);
            if (waiting.size() == ROWS_PER_INSERT) {
                update(many, waiting.toArray());
                waiting.clear();
            }
        });
        String one = insertInto + " VALUES (?)";
        waiting.forEach(value -> update(one, value));
    }

    /** Runs the work on one snapshot. */
    <T> T reading(Supplier<T> work) {
        return transaction("BEGIN", work);
    }

    /** Applies all of the work or none of it. */
    <T> T writing(Supplier<T> work) {
        return transaction("BEGIN IMMEDIATE", work);
    }

    private <T> T transaction(String begin, Supplier<T> work) {
        update(begin);
        try {
            T result = work.get();
            update("COMMIT");
            return result;
        } catch (RuntimeException | Error e) {
            try {
                run("ROLLBACK");
            } catch (MemoryException alreadyRolledBack) { // SQLite does so itself when the disk fails.
                e.addSuppressed(alreadyRolledBack);
            }
            throw e;
        }
    }

    void atomically(Runnable work) {
        writing(() -> {
            work.run();
            return true;
        });
    }

    private PreparedStatement bind(String sql, @Nullable Object[] parameters) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        for (int i = 0; i < parameters.length; i++) {
            statement.setObject(i + 1, parameters[i]);
        }
        return statement;
    }

    /** The driver finalizes a statement that fails, so the next use has to prepare it again. */
    private MemoryException failed(String sql, SQLException error) {
        PreparedStatement broken = prepared.remove(sql);
        try {
            if (broken != null) {
                broken.close();
            }
        } catch (SQLException again) {
            error.addSuppressed(again);
        }
        return Failures.of(error);
    }

    @Override
    public void close() {
        try {
            connection.close();
        } catch (SQLException e) {
            throw Failures.of(e);
        }
    }
}
