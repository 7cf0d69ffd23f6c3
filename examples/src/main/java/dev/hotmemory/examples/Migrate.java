package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.lifecycle.Imported;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

/**
 * Moves a user from a store with no embedder to one with the local model; any other backend would do for either. Given
 * an export, it imports that instead and lists what came.
 */
public final class Migrate {
    private static final Scope ANA = Scope.of("acme", "ana@example.com");

    private Migrate() {}

    public static void main(String[] args) throws IOException {
        if (args.length > 1) {
            System.err.println("usage: examples/run migrate [EXPORT]");
            System.exit(2);
        }
        Memory target = Memory.builder(EmbeddedBackend.inMemory())
                .embedder(LocalEmbedder.create())
                .build();
        try {
            if (args.length == 0) {
                moveSample(target);
            } else {
                importFile(target, Path.of(args[0]));
            }
        } catch (IOException | UncheckedIOException | MemoryException e) {
            System.err.println(e.getCause() instanceof CharacterCodingException ? "The export is not UTF-8 text" : e);
            System.exit(1);
        }
        target.close().block();
    }

    private static void moveSample(Memory target) {
        Memory source = Memory.builder(EmbeddedBackend.inMemory()).build();
        Written office =
                source.remember(ANA, Fact.of("Ana works from the Leeds office")).block();
        source.supersede(ANA, office.id().key(), Fact.of("Ana works from the Glasgow office"))
                .block();
        source.load(ANA, "diet.md", "# Diet\n\nShellfish gives Ana hives.").block();
        System.out.print("The export:\n"
                + String.join("\n", source.archive().export(ANA).toIterable()).indent(2));

        Flux<String> lines = source.archive().export(ANA);
        Mono<Imported> move = target.archive().importInto(ANA, lines);

        System.out.println("First import:  " + move.block());
        System.out.println("Second import: " + move.block());
        source.close().block();
        String question = "What food must she avoid?";
        System.out.println("By meaning, in the new store: " + question);
        Hit best = target.store()
                .search(SearchQuery.of(question, ANA).withRanking(Ranking.VECTOR))
                .blockFirst();
        System.out.print(best.record().content().indent(2));
    }

    private static void importFile(Memory target, Path file) throws IOException {
        try (Stream<String> lines = Files.lines(file)) {
            Flux<String> export = Flux.fromStream(lines).subscribeOn(Schedulers.boundedElastic());
            System.out.println(target.archive().importAll(export).block());
        }
        target.store()
                .allNamespaces()
                .concatMap(scope -> target.store()
                        .list(scope)
                        .filter(record -> record.scope().equals(scope)))
                .doOnNext(record ->
                        System.out.println(record.id() + "  " + record.content().replace('\n', ' ')))
                .blockLast();
    }
}
