package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;

/** Captures a conversation, restarts, and shows a recall, a correction and a recall of the past. */
public final class Quickstart {
    private static final Instant MARCH = Instant.parse("2026-03-02T09:00:00Z");
    private static final Instant JUNE = Instant.parse("2026-06-15T09:00:00Z");
    private static final Scope ANA = Scope.of("acme", "ana@example.com");

    private static final List<String> CONVERSATION = List.of(
            "Ana: I have to be in Lisbon for the trade fair on the 14th.",
            "Agent: I can book that. Any wishes for the flight?",
            "Ana: On the aisle, please. My knee locks up if I can't stretch it.",
            "Agent: Noted. And for the hotel?",
            "Ana: Somewhere quiet. Last time a tram woke me at five.",
            "Agent: Shall I book dinner with the Porto team too?",
            "Ana: Yes, but no shellfish. It gives me hives.");

    private Quickstart() {}

    public static void main(String[] args) throws IOException {
        Path folder = Files.createTempDirectory("hotmemory");
        Path file = folder.resolve("memory.db");
        Embedder embedder = LocalEmbedder.create();

        Memory memory =
                Memory.builder(EmbeddedBackend.at(file)).embedder(embedder).build();
        long stored = memory.capture(ANA, turns()).count().block();
        Written office = memory.remember(
                        ANA, Fact.of("Ana works from the Leeds office").withValidFrom(MARCH))
                .block();
        memory.close().block();
        System.out.println("Stored " + stored + " turns and a fact, and closed the file.");

        memory = Memory.builder(EmbeddedBackend.at(file)).embedder(embedder).build();
        show(
                memory,
                "After reopening it",
                RecallQuery.of("Is there any food that Ana cannot eat?", ANA).withLimit(2));

        memory.supersede(
                        ANA,
                        office.id().key(),
                        Fact.of("Ana works from the Glasgow office").withValidFrom(JUNE))
                .block();
        RecallQuery where = RecallQuery.of("Where is Ana based?", ANA).withEpisodes(Episodes.NONE);
        show(memory, "After a correction", where);
        show(memory, "As of 1 April", where.withAsOf(Instant.parse("2026-04-01T00:00:00Z")));
        memory.close().block();

        try (Stream<Path> files = Files.list(folder)) {
            for (Path left : files.toList()) {
                Files.delete(left);
            }
        }
        Files.delete(folder);
    }

    private static Flux<Turn> turns() {
        return Flux.fromIterable(CONVERSATION)
                .map(line -> line.split(": ", 2))
                .index((number, line) ->
                        Turn.of("trip", number.toString(), line[0], line[1], MARCH.plusSeconds(20 * number)));
    }

    private static void show(Memory memory, String title, RecallQuery query) {
        System.out.println("\n" + title + ": " + query.query());
        System.out.print(memory.recall(query).block().text().indent(2));
    }
}
