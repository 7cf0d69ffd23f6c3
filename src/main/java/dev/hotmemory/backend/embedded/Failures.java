package dev.hotmemory.backend.embedded;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;
import org.sqlite.SQLiteErrorCode;
import org.sqlite.SQLiteException;

/** Names what went wrong. SQLite's messages are safe as causes, since users' text only ever travels as a parameter. */
final class Failures {
    private static final String NOT_WRITABLE = "The memory's file or its folder cannot be opened for writing";

    private Failures() {}

    static MemoryException of(Throwable error) {
        if (error instanceof CompletionException && error.getCause() != null) {
            return of(error.getCause());
        }
        if (error instanceof MemoryException known) {
            return known;
        }
        if (error instanceof SQLiteException sqlite) {
            return ofSqlite(sqlite);
        }
        if (error instanceof IOException) {
            return new UnavailableException(NOT_WRITABLE, error);
        }
        return new UnavailableException(
                "The embedded backend failed: " + error.getClass().getSimpleName(), error);
    }

    static RefusedException damaged(@Nullable Throwable cause) {
        return new RefusedException("The memory's file is damaged or truncated. Restore it from a backup.", cause);
    }

    private static MemoryException ofSqlite(SQLiteException error) {
        if (error.getResultCode() == SQLiteErrorCode.SQLITE_IOERR_FSYNC) {
            return new OutcomeUnknownException("The disk did not confirm a write to the memory's file", error);
        }
        return switch (SQLiteErrorCode.getErrorCode(error.getResultCode().code & 0xff)) {
            case SQLITE_FULL -> new UnavailableException("The disk that holds the memory's file is full", error);
            case SQLITE_IOERR ->
                new UnavailableException(
                        "The memory's file cannot be read or written: the disk is full or failing", error);
            case SQLITE_READONLY, SQLITE_CANTOPEN, SQLITE_PERM -> new UnavailableException(NOT_WRITABLE, error);
            case SQLITE_CORRUPT, SQLITE_NOTADB -> damaged(error);
            case SQLITE_BUSY ->
                new OverloadedException("Another program has locked the memory's file", Duration.ZERO, error);
            default ->
                new UnavailableException(
                        "SQLite failed with " + error.getResultCode().name(), error);
        };
    }
}
