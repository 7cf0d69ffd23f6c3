package dev.hotmemory.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.contract.DocumentFixture;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.value.Arms;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.RecordId;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

class ChangesTest extends DocumentFixture {
    @Test
    void everyWritePathGivesOneChangeAndNothingElseGivesAny() {
        CompletableFuture<List<Change>> changes = memory.changes().collectList().toFuture();

        RecordId id = put("k", "one").id();
        put("k", "one");
        memory.supersede(ALICE, "k", Fact.of("two")).block();
        memory.forget(ALICE, List.of(id)).block();
        assertRefused(memory.supersede(ALICE, "k", Fact.of("three")), "no record");
        RecordId turn = capture(turn("1", "hello")).get(0).id();
        memory.extractPending(ALICE).block();
        Loaded full = load("oak");
        load("oak");
        load("oak", "tin");
        load(document("oak", "tin").withMetadata(Map.of("v", 2)));
        StepVerifier.create(memory.load(ALICE, document("fog").expecting("stale")))
                .verifyError(ConflictException.class);
        memory.documents().append(ALICE, document("fog")).block();
        load();
        memory.documents().delete(ALICE, "doc").block();
        memory.documents().delete(ALICE, "doc").block();
        memory.scopes().setArms(ALICE, Arms.ALL.withGraph(false)).repeat(1).blockLast();
        memory.scopes().clear(ALICE).block();
        memory.erase(ACME).block();
        backend.before(method -> method.equals("commit") ? Mono.error(new RefusedException("injected")) : Mono.empty());
        assertRefused(store.put(draft("k", "lost")), "injected");
        memory.close().block();

        List<Change> all = changes.join();
        assertThat(all)
                .hasSize(13)
                .startsWith(
                        new Change.Records(ALICE, List.of(id), List.of()),
                        new Change.Records(ALICE, List.of(id.withRevision(2)), List.of()),
                        new Change.Records(ALICE, List.of(), List.of(id, id.withRevision(2))),
                        new Change.Records(ALICE, List.of(turn), List.of()),
                        new Change.DocumentEdited(
                                ALICE,
                                "doc",
                                List.of(
                                        full.episodes().get(0),
                                        full.facts().get(0).id()),
                                List.of()))
                .endsWith(new Change.Configured(ALICE), new Change.Emptied(ALICE), new Change.Emptied(ACME));
        assertThat(all.subList(4, 10)).allMatch(Change.DocumentEdited.class::isInstance);
        assertThat(all).filteredOn(change -> change.concerns(BOB)).containsExactly(new Change.Emptied(ACME));
    }

    @Test
    void aSubscriberThatBlocksOrFailsStallsNoWrite() {
        var release = new CompletableFuture<Void>();
        memory.changes().subscribe(change -> release.join());
        CompletableFuture<Change> failing = memory.changes()
                .doOnNext(change -> {
                    throw new IllegalStateException("listener");
                })
                .last()
                .toFuture();

        assertThat(all(store.putAll(Flux.range(0, 500).map(i -> draft("k" + i, "text")))))
                .hasSize(500);

        release.complete(null);
        assertThatThrownBy(failing::join).hasRootCauseMessage("listener");
    }
}
