package dev.hotmemory.testing;

import dev.hotmemory.Memory;
import dev.hotmemory.model.Consolidator;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Tags;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import reactor.core.publisher.Mono;

/** A consolidator that records its calls. At first it joins the facts of each subject that has two or more. */
public final class TestConsolidator implements Consolidator {
    /** The contents of each call's facts. */
    public final List<List<String>> calls = new CopyOnWriteArrayList<>();

    private volatile Consolidator answer = TestConsolidator::joinBySubject;

    public void answer(Consolidator how) {
        answer = how;
    }

    public static Mono<List<Fact>> joinBySubject(List<MemoryRecord> facts) {
        return Mono.just(facts.stream().collect(Collectors.groupingBy(MemoryRecord::subject)).values().stream()
                .filter(group -> group.size() > 1)
                .map(group -> Fact.of(group.stream()
                                .map(MemoryRecord::content)
                                .sorted()
                                .collect(Collectors.joining(" + ")))
                        .withSources(
                                group.stream().map(fact -> fact.id().toString()).toList()))
                .toList());
    }

    /** The contents of the observations at or below the scope. */
    public static List<String> observations(Memory memory, Scope scope) {
        return memory.store()
                .list(scope, Filter.any().withTags(Tags.OBSERVATION))
                .map(MemoryRecord::content)
                .collectList()
                .block();
    }

    @Override
    public Mono<List<Fact>> consolidate(List<MemoryRecord> facts) {
        calls.add(facts.stream().map(MemoryRecord::content).sorted().toList());
        return answer.consolidate(facts);
    }
}
