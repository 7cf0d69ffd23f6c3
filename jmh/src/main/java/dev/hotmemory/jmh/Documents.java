package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;
import reactor.core.publisher.Mono;

/** Loading one large Markdown document into the embedded store, with models that cost next to nothing: 3 facts a chunk. */
@Fork(value = 1, jvmArgsAppend = "-Xmx1g")
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 1)
@Measurement(iterations = 2)
public class Documents {
    private static final Scope SCOPE = Scope.of("docs");
    private static final String NAME = "manual.md";

    /** A new store for each measurement. */
    @State(org.openjdk.jmh.annotations.Scope.Benchmark)
    public static class Empty {
        @Param({"4.7", "47"})
        public double megabytes;

        String text;
        Memory memory;
        private Folder folder;

        @Setup(Level.Iteration)
        public void open() throws IOException {
            text = markdown(megabytes);
            folder = new Folder();
            memory = memory(folder);
        }

        @TearDown(Level.Iteration)
        public void close() throws IOException {
            memory.close().block();
            folder.close();
        }
    }

    /** One store that has the document. */
    @State(org.openjdk.jmh.annotations.Scope.Benchmark)
    public static class Full {
        @Param({"4.7", "47"})
        public double megabytes;

        String text;
        Memory memory;
        private Folder folder;

        @Setup
        public void open() throws IOException {
            text = markdown(megabytes);
            folder = new Folder();
            memory = memory(folder);
            memory.load(SCOPE, NAME, text).block();
        }

        /** Changes a word in the middle, keeping its length. */
        String edited() {
            int at = text.indexOf(". ", text.length() / 2) + 2;
            text = text.substring(0, at) + (text.charAt(at) == 'X' ? 'Y' : 'X') + text.substring(at + 1);
            return text;
        }

        @TearDown
        public void close() throws IOException {
            memory.close().block();
            folder.close();
        }
    }

    @Benchmark
    public Loaded first(Empty store) {
        return store.memory.load(SCOPE, NAME, store.text).block();
    }

    @Benchmark
    public Loaded unchanged(Full store) {
        return store.memory.load(SCOPE, NAME, store.text).block();
    }

    @Benchmark
    public Loaded editOneChunk(Full store) {
        return store.memory.load(SCOPE, NAME, store.edited()).block();
    }

    private static Memory memory(Folder folder) {
        Memory memory = Memory.builder(EmbeddedBackend.at(folder.database()))
                .embedder(new Corpus(384))
                .extractor(
                        extraction -> Mono.just(Arrays.stream(extraction.text().split("\\. ", 5))
                                .skip(1)
                                .limit(3)
                                .map(Fact::of)
                                .toList()))
                .build();
        memory.ready().block();
        return memory;
    }

    /** Sections of three paragraphs, each section about one chunk. */
    private static String markdown(double megabytes) {
        var text = new StringBuilder("# Manual");
        for (int sentence = 0; text.length() < megabytes * 1e6; sentence++) {
            text.append(sentence % 15 == 0 ? "\n\n## Section " + sentence / 15 : "")
                    .append(sentence % 5 == 0 ? "\n\n" : "")
                    .append(Corpus.text(sentence))
                    .append(". ");
        }
        return text.toString();
    }
}
