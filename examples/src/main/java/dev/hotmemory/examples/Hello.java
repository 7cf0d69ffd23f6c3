package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.nio.file.Path;
import java.time.Instant;
import reactor.core.publisher.Flux;

/** The README's first snippet. It needs no optional dependency, and leaves memory.db in the working folder. */
public final class Hello {
    private Hello() {}

    public static void main(String[] args) {
        Memory memory = Memory.builder(EmbeddedBackend.at(Path.of("memory.db"))).build();
        Scope alice = Scope.of("acme", "alice@example.com");
        Turn turn = Turn.of("chat-1", "1", "Alice", "Book me a seat to Lisbon", Instant.parse("2026-03-02T09:00:00Z"));

        memory.capture(alice, Flux.just(turn))
                .then(memory.remember(alice, Fact.of("Prefers aisle seats")))
                .then(memory.recall(alice, "Which seat does she like?"))
                .doOnNext(recall -> System.out.println(recall.text()))
                .then(memory.close())
                .block();
    }
}
