package dev.hotmemory.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.contract.DocumentFixture;
import dev.hotmemory.error.ConflictException;
import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.test.StepVerifier;

/** What a load does whatever the backend: refusals, the models, and citations that others made. */
class LoadTest extends DocumentFixture {
    @Test
    void withNoExtractorChunksAreRecalledAndALaterLoadExtractsThem() {
        memory.close().block();
        Memory bare = Memory.builder(EmbeddedBackend.inMemory()).build();
        bare.load(ALICE, "docs/runbook.md", "# Runbook\n\n- Drain the boiler\n").block();

        assertThat(bare.recall(ALICE, "boiler").block().records())
                .extracting(MemoryRecord::key)
                .containsExactly("docs/runbook.md-0001");
        assertRefused(bare.capture(ALICE, "text"), "needs an extractor");

        reopen();
        memory.archive()
                .importAll(bare.archive().export(ALICE))
                .then(bare.close())
                .block();
        memory.load(ALICE, "docs/runbook.md", "# Runbook\n\n- Drain the boiler\n")
                .block();
        assertThat(facts(ALICE)).containsExactly("Drain the boiler");
    }

    @Test
    void aChunkThatIsToldToWaitIsTriedAgainAlone() {
        var refused = new AtomicBoolean();
        extractor.answer(extraction -> extraction.text().contains("- c") && !refused.getAndSet(true)
                ? Mono.error(new IllegalStateException(new OverloadedException("429", Duration.ofMillis(20), null)))
                : bullets(extraction));

        Loaded first = load("a", "b", "c", "d", "e");
        Loaded second = load("a", "b", "c", "d", "e");

        assertThat(extractor.calls).hasSize(6);
        assertThat(first.chunks()).allMatch(chunk -> chunk.extractedTokens() > 0);
        assertThat(second.chunks()).allMatch(chunk -> chunk.extractedTokens() == 0);
    }

    @Test
    void extractionsRunTogetherUnderTheLimitAndHoldBackNoOtherWrite() {
        reopen(builder -> builder.extraction(settings -> settings.withConcurrency(3)));
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction -> release.asMono().then(bullets(extraction)));
        List<Document.Progress> progress = new CopyOnWriteArrayList<>();

        CompletableFuture<Loaded> loading = memory.load(
                        ALICE, document("a", "b", "c", "d").onProgress(progress::add))
                .toFuture();
        await().until(() -> extractor.calls.size() == 3);
        remember(Fact.of("meanwhile"));

        assertThat(extractor.calls).hasSize(3);
        release.tryEmitEmpty().orThrow();
        assertThat(loading.join().facts()).hasSize(4);
        assertThat(progress).extracting(Document.Progress::done).containsExactly(1, 2, 3, 4);
    }

    @Test
    void aBlankChunkKeepsItsNumberAndEqualChunksShareOneExtraction() {
        Loaded loaded = load(Document.plainText("doc", "- oak\n\n- oak" + " ".repeat(5) + "- tin")
                .withChunkLength(5));

        assertThat(loaded.chunks().get(2).outcome()).isEqualTo(Loaded.Outcome.SKIPPED);
        assertThat(episodeKeys()).containsExactly("doc-0001", "doc-0002", "doc-0004");
        assertThat(extractor.calls).hasSize(2);
    }

    @Test
    void aKeyThatHoldsSomethingElseIsRefusedBeforeAnyModelCall() {
        memory.capture(ALICE, "doc-0002", Fact.of("A call")).block();
        forgetCalls();

        assertRefused(memory.load(ALICE, document("oak", "tin")), "chunk 2");
        assertThat(extractor.calls).isEmpty();

        load("oak");
        assertRefused(memory.documents().append(ALICE, document("tin")), "chunk 2");
        assertRefused(memory.capture(ALICE, "doc-0001", Fact.of("Another")), "chunk");
        memory.documents().delete(ALICE, "doc").block();
        assertThat(contents(ALICE)).containsExactly("A call");
    }

    @Test
    void chunksThatThePythonLibraryWroteAreAdopted() {
        put(ALICE, "doc-0001", Fact.of("- oak").withKind(Kind.EPISODE));
        put(ALICE, "doc-0002", Fact.of("- tin").withKind(Kind.EPISODE));

        load(Document.markdown("doc", "- oak\n\n- fog").withChunkLength(5));

        assertThat(contents(ALICE)).containsExactlyInAnyOrder("- oak", "- fog", "oak", "fog");
    }

    @Test
    void aCallersOwnCitationFollowsItsTextOrGoes() {
        List<RecordId> chunks = load("oak", "tin").episodes();
        put(ALICE, "follows", Fact.of("About oak").withSources(chunks.get(0).toString()));
        put(ALICE, "stays", Fact.of("About tin").withSources(chunks.get(1).toString(), "a call"));

        load("fog", "oak");

        assertThat(get("follows").sources()).containsExactly(chunks.get(1).toString());
        assertThat(get("stays").sources()).containsExactly("a call");
    }

    @Test
    void aDocumentsCorrectionGoesWithItAndLeavesTheEarlierFactEnded() {
        RecordId rail = remember(Fact.of("ship by rail")).id();
        extractor.answer(extraction -> Mono.just(List.of(
                Fact.of("ship by barge").withReplaces(extraction.known().get(0).id()))));
        load("ship by barge");
        assertThat(facts(ALICE)).containsExactly("ship by barge");

        memory.documents().delete(ALICE, "doc").block();

        assertThat(history(rail.key()))
                .allMatch(revision -> revision.content().equals("ship by rail") && NOW.equals(revision.validUntil()));
        assertThat(memory.recall(ALICE, "barge").block().text()).doesNotContain("barge");
    }

    @Test
    void factsOfDocumentsAreNeverOfferedAsKnown() {
        load("oak");
        load("oak,tin");

        assertThat(extractor.calls).hasSize(2).allMatch(call -> call.known().isEmpty());
    }

    @Test
    void loadingAgainRestoresAForgottenChunkWithItsFacts() {
        memory.forgetWithFacts(ALICE, load("oak", "tin").episodes().subList(0, 1))
                .block();

        load("oak", "tin");

        assertThat(cited()).containsExactly("oak: doc-0001", "tin: doc-0002");
    }

    @Test
    void anUnexpectedWatermarkIsAConflictThatWritesNothing() {
        String watermark = load(document("oak").expecting("")).watermark();
        memory.documents().append(ALICE, document("tin").expecting(watermark)).block();

        StepVerifier.create(memory.documents().append(ALICE, document("tin").expecting(watermark)))
                .verifyError(ConflictException.class);
        StepVerifier.create(memory.load(ALICE, document("fog").expecting(""))).verifyError(ConflictException.class);

        assertThat(extractor.calls).hasSize(2);
        assertThat(load("oak", "tin").count(Loaded.Outcome.UNCHANGED)).isEqualTo(2);
    }

    @Test
    void aTextWithNoEpisodeLeavesOnlyItsDatedFacts() {
        memory.capture(ALICE, Fact.of("- oak").withActor("ana").withObservedAt(MARCH))
                .block();

        assertThat(all(store.list(ALICE)))
                .extracting(MemoryRecord::content, MemoryRecord::actor, MemoryRecord::validFrom, MemoryRecord::sources)
                .containsExactly(tuple("oak", "ana", MARCH, List.of()));
    }

    @Test
    void anEpisodeIsExtractedOnceForEachText() {
        memory.capture(ALICE, "call", Fact.of("- oak")).block();
        Loaded replay = memory.capture(ALICE, "call", Fact.of("- oak")).block();
        Loaded next = memory.capture(ALICE, "call", Fact.of("- tin")).block();

        assertThat(replay.count(Loaded.Outcome.UNCHANGED)).isOne();
        assertThat(extractor.calls).hasSize(2);
        assertThat(store.get(next.facts().get(0).id()).block().cited())
                .extracting(RecordId::revision)
                .containsExactly(2L);
        assertThat(facts(ALICE)).containsExactlyInAnyOrder("oak", "tin");
        assertRefused(memory.capture(ALICE, "call", Fact.of(" ")), "blank");
    }

    @Test
    void aForgottenEpisodesFactsDoNotCiteTheNextTextUnderItsKey() {
        memory.forget(
                        ALICE,
                        memory.capture(ALICE, "call", Fact.of("- oak\n"))
                                .block()
                                .episodes())
                .block();

        memory.capture(ALICE, "call", Fact.of("- tin\n")).block();

        assertThat(cited()).containsExactly("oak:", "tin: call");
    }

    @Test
    void randomEditsAndAppendsLeaveExactlyTheDocumentsFacts() {
        var random = new Random(7);
        List<String> sections = new ArrayList<>();
        for (int step = 0; step < 150; step++) {
            String section = "a" + random.nextInt(6) + ",b" + random.nextInt(4);
            int action = sections.isEmpty() ? 0 : random.nextInt(5);
            switch (action) {
                case 0 -> sections.add(section);
                case 1 -> sections.add(random.nextInt(sections.size()), section);
                case 2 -> Collections.shuffle(sections, random);
                case 3 -> sections.set(random.nextInt(sections.size()), section);
                default ->
                    sections.subList(random.nextInt(sections.size()), sections.size())
                            .clear();
            }
            (action == 0
                            ? memory.documents().append(ALICE, document(section))
                            : memory.load(ALICE, document(sections.toArray(String[]::new))))
                    .block();

            Map<String, String> expected = new TreeMap<>();
            for (int i = 0; i < sections.size(); i++) {
                for (String fact : sections.get(i).split(",", -1)) {
                    expected.merge(fact, String.format(Locale.ROOT, " doc-%04d", i + 1), String::concat);
                }
            }
            assertThat(cited())
                    .as("step %d", step)
                    .isEqualTo(expected.entrySet().stream()
                            .map(fact -> fact.getKey() + ":" + fact.getValue())
                            .toList());
            assertThat(episodeKeys()).hasSameSizeAs(sections);
        }
    }
}
