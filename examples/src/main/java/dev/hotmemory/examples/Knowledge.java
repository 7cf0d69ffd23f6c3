package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.knowledge.Pages;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Follows an entity, sums up facts, and keeps a page. Two plain functions stand in for a chat model. */
public final class Knowledge {
    private static final Scope ANA = Scope.of("acme", "ana@example.com");

    private Knowledge() {}

    public static void main(String[] args) {
        Memory memory = Memory.builder(EmbeddedBackend.inMemory())
                .consolidator(Knowledge::joinBySubject)
                .build();
        entities(memory);
        observations(memory);
        pages(memory);
        memory.close().block();
    }

    private static void entities(Memory memory) {
        memory.remember(
                        ANA,
                        List.of(
                                Fact.of("Ana's manager is Rui Costa").withEntities("Ana", "Rui Costa"),
                                Fact.of("Rui is on leave until May").withEntities("rui costa")))
                .block();

        RecallQuery query = RecallQuery.of("Can the manager sign this?", ANA);
        show("Without the graph arm", memory.recall(query).block().text());
        Recall recall = memory.recall(query.withGraph()).block();
        show("With it, by way of " + recall.entities().keySet(), recall.text());
    }

    private static void observations(Memory memory) {
        List<Written> facts = memory.remember(
                        ANA,
                        List.of(
                                Fact.of("Prefers aisle seats").withSubject("travel"),
                                Fact.of("Avoids night flights").withSubject("travel"),
                                Fact.of("Always flies from Leeds").withSubject("travel")))
                .block();

        memory.consolidate(ANA).block();
        RecallQuery query = RecallQuery.of("travel", ANA).withObservationsPreferred();
        show(
                "One observation in place of three facts",
                memory.recall(query).block().text());

        memory.forget(ANA, List.of(facts.get(2).id())).block();
        show(
                "It goes when one of them is forgotten",
                memory.recall(query).block().text());
        memory.consolidate(ANA).block();
        show("The other two are summed up again", memory.recall(query).block().text());
    }

    private static void pages(Memory memory) {
        Pages pages = memory.pages();
        pages.create(ANA, "Expenses", "# Expenses\n\nReceipts go to finance within 30 days.")
                .block();
        pages.create(ANA, "Team", "")
                .then(pages.refreshFrom(ANA, "Team", "Rui"))
                .block();
        pages.refresh(ANA, (page, recalled) -> Mono.just("# Team\n\n" + recalled.text()))
                .blockLast();

        show("A page written from a recall", pages.get(ANA, "Team").block().content());
        show(
                "The best page for \"receipts\"",
                pages.search(ANA, "receipts", 1).blockFirst().snippet());
    }

    private static Mono<List<Fact>> joinBySubject(List<MemoryRecord> facts) {
        return Flux.fromIterable(facts)
                .bufferUntilChanged(MemoryRecord::subject)
                .filter(group -> group.size() > 1 && !group.get(0).subject().isEmpty())
                .map(group -> Fact.of(group.stream().map(MemoryRecord::content).collect(Collectors.joining("; ")))
                        .withSubject(group.get(0).subject())
                        .withSources(
                                group.stream().map(fact -> fact.id().toString()).toList()))
                .collectList();
    }

    private static void show(String title, String text) {
        System.out.println(title + ":\n" + text.indent(2));
    }
}
