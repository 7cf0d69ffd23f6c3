package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Loads a folder's Markdown files with the local model. Given a database, a later run pays only for what changed. */
public final class Docs {
    private static final Scope SCOPE = Scope.of("docs");

    private Docs() {}

    public static void main(String[] args) {
        if (args.length < 1 || args.length > 3) {
            System.err.println("usage: examples/run docs FOLDER [QUESTION [DATABASE]]");
            System.exit(2);
        }
        Path folder = Path.of(args[0]);
        Memory memory = Memory.builder(
                        args.length == 3 ? EmbeddedBackend.at(Path.of(args[2])) : EmbeddedBackend.inMemory())
                .embedder(LocalEmbedder.create())
                .build();
        boolean complete = false;
        try {
            complete = loadAll(memory, folder);
            if (args.length > 1) {
                System.out.println("\n"
                        + memory.recall(RecallQuery.of(args[1], SCOPE)
                                        .withLimit(2)
                                        .withBudget(5000))
                                .block()
                                .text());
            }
        } catch (IOException | UncheckedIOException | MemoryException e) {
            System.err.println(folder + ": " + e);
        }
        memory.close().block();
        System.exit(complete ? 0 : 1);
    }

    /** A file that fails is named and does not stop the others. */
    private static boolean loadAll(Memory memory, Path folder) throws IOException {
        List<Path> files;
        try (Stream<Path> all = Files.walk(folder.toRealPath())) {
            files = all.filter(
                            file -> Files.isRegularFile(file) && file.toString().matches("(?is).*\\.(md|markdown)"))
                    .sorted()
                    .toList();
        }
        if (files.isEmpty()) {
            System.err.println(folder + ": no .md or .markdown file");
        }
        boolean complete = !files.isEmpty();
        Path root = Files.isDirectory(folder)
                ? folder.toRealPath()
                : folder.toRealPath().getParent();
        for (Path file : files) {
            String name = root.relativize(file).toString();
            try {
                System.out.println(name + ": " + load(memory, name, Files.readString(file)));
            } catch (IOException | MemoryException e) {
                System.err.println(
                        name + ": " + (e instanceof CharacterCodingException ? "not UTF-8 text; save it as UTF-8" : e));
                complete = false;
            }
        }
        return complete;
    }

    private static Loaded load(Memory memory, String name, String markdown) {
        Document document = Document.markdown(name, markdown).onProgress(progress -> {
            if (progress.done() % 32 == 0) {
                System.err.println(name + ": " + progress.done() + " of " + progress.total() + " chunks");
            }
        });
        return memory.load(SCOPE, document).block();
    }
}
