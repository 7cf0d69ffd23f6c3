package dev.hotmemory.backend.embedded;

import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;

/** The sole right to use a file, which is known to be ours or empty. */
final class DatabaseFile implements AutoCloseable {
    private static final byte[] SQLITE_MAGIC = "SQLite format 3\0".getBytes(StandardCharsets.US_ASCII);
    private static final int HEADER_BYTES = 100;
    private static final int PAGE_SIZE_AT = 16;
    private static final int FORMAT_AT = 60;
    private static final int APPLICATION_AT = 68;

    private final Path path;
    private final Sql lock;

    private DatabaseFile(Path path, Sql lock) {
        this.path = path;
        this.lock = lock;
    }

    static DatabaseFile claim(Path given) {
        try {
            Path path = create(given);
            Sql lock = lock(path);
            try {
                inspect(path);
                return new DatabaseFile(path, lock);
            } catch (IOException | RuntimeException e) {
                lock.close();
                throw e;
            }
        } catch (IOException e) {
            throw Failures.of(e);
        }
    }

    /** A URI, so that no character of the path is read as an option. */
    String location() {
        return path.toUri().toString();
    }

    private static Path create(Path given) throws IOException {
        if (!Files.exists(given)) {
            Path folder = given.toAbsolutePath().getParent();
            if (folder != null && !Files.isDirectory(folder)) {
                Files.createDirectories(folder);
            }
            Files.write(given, new byte[0], StandardOpenOption.CREATE, StandardOpenOption.APPEND);
        }
        RefusedException.require(
                Files.isRegularFile(given), "The memory's path names a folder or a device, not a file");
        // SQLite would open it for reading, and leave a read-only log that outlasts the cause.
        if (!Files.isWritable(given)) {
            throw new AccessDeniedException(given.toString());
        }
        // Each name would have a lock and a log of its own.
        RefusedException.require(
                !given.getFileSystem().supportedFileAttributeViews().contains("unix")
                        || Files.getAttribute(given, "unix:nlink").equals(1),
                "The memory's file has several hard links, through which it could be opened twice. Use a copy, or remove the other links.");
        return given.toRealPath();
    }

    /**
     * Holds a transaction open on an empty database beside the file. Unlike a {@code FileLock}, that is not released
     * when a second opener in this process gives up and closes its handle.
     */
    private static Sql lock(Path path) {
        Sql lock = null;
        try {
            lock = Sql.connect(beside(path, "-lock").toUri().toString(), "journal_mode = MEMORY");
            lock.run("BEGIN IMMEDIATE");
            return lock;
        } catch (MemoryException e) {
            if (lock != null) {
                lock.close();
            }
            throw e instanceof OverloadedException
                    ? new RefusedException(
                            "The memory's file is already open, in this process or another. Share one Memory, or close the other first.")
                    : e;
        }
    }

    /** Reads the header without SQLite, which may write to a database just by opening it. */
    private static void inspect(Path path) throws IOException {
        byte[] start;
        try (InputStream in = Files.newInputStream(path)) {
            start = in.readNBytes(HEADER_BYTES);
        }
        boolean hasLog = beside(path, "-wal").toFile().length() > 0;
        if (start.length == 0 && !hasLog) {
            return;
        }
        int compared = Math.min(start.length, SQLITE_MAGIC.length);
        boolean isSqlite = Arrays.equals(start, 0, compared, SQLITE_MAGIC, 0, compared);
        if (isSqlite && start.length < HEADER_BYTES) {
            throw Failures.damaged(null);
        }
        ByteBuffer header = ByteBuffer.wrap(start);
        RefusedException.require(
                isSqlite && header.getInt(APPLICATION_AT) == Schema.APPLICATION_ID,
                "The file is not a hotmemory database, and was left as it is");
        Schema.requireKnown(header.getInt(FORMAT_AT));
        // SQLite notices missing pages, but reads a last page that is cut short as if it ended in zeros.
        boolean recovers = hasLog || Files.exists(beside(path, "-journal"));
        if (!recovers && Files.size(path) % Math.max(1, header.getChar(PAGE_SIZE_AT)) != 0) {
            throw Failures.damaged(null);
        }
    }

    private static Path beside(Path path, String suffix) {
        return path.resolveSibling(path.getFileName() + suffix);
    }

    @Override
    public void close() {
        lock.close();
    }
}
