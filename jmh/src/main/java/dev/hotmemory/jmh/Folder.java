package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.stream.Stream;

/** A folder for one benchmark's files. It lies under jmh/target, since the system's temporary folder may be in RAM. */
final class Folder implements AutoCloseable {
    static final Path TARGET = Path.of(System.getProperty("hotmemory.root", "."), "jmh", "target");

    final Path path;

    Folder() throws IOException {
        path = Files.createTempDirectory(Files.createDirectories(TARGET), "run");
    }

    Path database() {
        return path.resolve("memory.db");
    }

    /** A memory on this folder's database, with default settings. */
    Memory open(Corpus corpus) {
        Memory memory =
                Memory.builder(EmbeddedBackend.at(database())).embedder(corpus).build();
        memory.ready().block();
        return memory;
    }

    /** Copies in a database of facts in scopes of 1,000, which is built once for each build of the library. */
    void copyStore(int records, Corpus corpus) throws IOException {
        Path kept = TARGET.resolve("store-" + records + "x" + corpus.dimensions() + ".db");
        if (kept.toFile().lastModified() <= TARGET.resolve("classpath").toFile().lastModified()) {
            try (var building = new Folder()) {
                Memory memory = building.open(corpus);
                memory.store()
                        .putAll(Corpus.drafts(0, records, records / 1000))
                        .then(memory.close())
                        .block();
                Files.move(building.database(), kept, StandardCopyOption.REPLACE_EXISTING);
            }
        }
        try (FileChannel copy = FileChannel.open(Files.copy(kept, database()), StandardOpenOption.WRITE)) {
            copy.force(true);
        }
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.list(path)) {
            for (Path file : files.toList()) {
                Files.delete(file);
            }
        }
        Files.delete(path);
    }
}
