package dev.hotmemory.crash;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.testing.TestExtractor;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Puts, captures and loads until it is killed, and prints each write once it is acknowledged. */
final class Victim {
    static final int SECTIONS = 6;

    private Victim() {}

    /** @param place an embedded file, or a Postgres URL and a schema */
    static Memory open(List<String> place) {
        Backend backend = place.size() == 1
                ? EmbeddedBackend.at(Path.of(place.get(0)))
                : PostgresBackend.builder(place.get(0)).schema(place.get(1)).build();
        return Memory.builder(backend)
                .embedder(new TestEmbedder())
                .extractor(TestExtractor::noteEachPassage)
                .build();
    }

    /** Takes a tenant, the first number to write, and the place. */
    public static void main(String[] arguments) {
        Scope tenant = Scope.of(arguments[0]);
        Flux<Integer> numbers = Flux.range(Integer.parseInt(arguments[1]), 1_000_000);
        Memory memory = open(List.of(arguments).subList(2, arguments.length));
        Flux<String> puts = numbers.flatMap(
                n -> memory.store()
                        .put(Draft.of(tenant.child("puts"), "key" + n % 20, Fact.of("Reading " + n)))
                        .map(written -> "put " + Chains.receipt(written.id(), "Reading " + n)),
                16);
        Flux<String> turns = numbers.concatMap(n -> memory.capture(
                        tenant.child("turns"), Mono.just(Turn.of("chat", "t" + n, "Ana", "Turn " + n, Instant.EPOCH)))
                .map(written -> "turn Ana: Turn " + n));
        Flux<String> loads = numbers.concatMap(n -> memory.load(tenant.child("documents"), "runbook.md", document(n))
                .thenReturn("load " + n));
        try {
            Flux.merge(puts, turns, loads).toIterable().forEach(System.out::println);
        } catch (RuntimeException e) {
            System.err.println(e);
            System.exit(1);
        }
    }

    /** Each section is a chunk of its own, and names the version. */
    private static String document(int version) {
        return IntStream.range(0, SECTIONS)
                .mapToObj(section -> "# Part " + section + "\n\nVersion " + version + " of part " + section + ". "
                        + "Open the valve. ".repeat(80))
                .collect(Collectors.joining("\n\n"));
    }
}
