package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import reactor.core.publisher.Flux;

/** Captures a JSON Lines file of turns with the local model, and answers a question from it. */
public final class Chat {
    private static final Scope SCOPE = Scope.of("chat");

    private Chat() {}

    public static void main(String[] args) {
        if (args.length != 2) {
            System.err.println("usage: examples/run chat FILE QUESTION");
            System.exit(2);
        }
        Flux<TurnFile.Line> lines = TurnFile.read(Path.of(args[0]));
        Memory memory = Memory.builder(EmbeddedBackend.inMemory())
                .embedder(LocalEmbedder.create())
                .build();
        try {
            List<Long> numbers =
                    lines.map(TurnFile.Line::number).collectList().block(); // Finds a bad row before the slow part.
            Map<Written.Outcome, Integer> outcomes = new TreeMap<>();
            memory.capture(SCOPE, lines.map(TurnFile.Line::turn))
                    .index((index, written) -> {
                        written.cause().ifPresent(cause -> {
                            throw new IllegalArgumentException(
                                    "line " + numbers.get(index.intValue()) + ": " + cause.getMessage());
                        });
                        outcomes.merge(written.outcome(), 1, Integer::sum);
                        return index + 1;
                    })
                    .filter(done -> done % 100 == 0)
                    .doOnNext(done -> System.err.println("Stored " + done + " of " + numbers.size() + " turns"))
                    .blockLast();
            System.err.println("Took in " + numbers.size() + " turns: "
                    + outcomes.toString().toLowerCase(Locale.ROOT));
            System.out.println(memory.recall(SCOPE, args[1]).block().text());
        } catch (IllegalArgumentException | MemoryException e) {
            System.err.println(args[0] + ": " + e.getMessage());
            System.exit(1);
        }
        memory.close().block();
    }
}
