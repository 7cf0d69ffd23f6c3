package dev.hotmemory.contract;

import static dev.hotmemory.ingest.Loaded.Outcome.CHANGED;
import static dev.hotmemory.ingest.Loaded.Outcome.MOVED;
import static dev.hotmemory.ingest.Loaded.Outcome.NEW;
import static dev.hotmemory.ingest.Loaded.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Written;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Loading, editing, appending to and deleting documents. */
abstract class DocumentContract extends DocumentFixture {
    DocumentContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void aDocumentIsOneWriteAndUnchangedItIsOneRead() {
        Loaded first = load("oak,elm", "tin", "fog,oak");

        assertThat(backend.count("commit")).isOne();
        assertThat(first.chunks()).extracting(Loaded.Chunk::outcome).containsExactly(NEW, NEW, NEW);
        assertThat(cited())
                .containsExactly("elm: doc-0001", "fog: doc-0003", "oak: doc-0001 doc-0003", "tin: doc-0002");

        reopen();
        memory.ready().block();
        forgetCalls();
        Loaded again = load("oak,elm", "tin", "fog,oak");

        assertThat(backend.calls).containsExactly("read");
        assertThat(List.of(extractor.calls, embedder.calls, embedder.queries)).allMatch(List::isEmpty);
        assertThat(again.count(UNCHANGED)).isEqualTo(3);
        assertThat(again.episodes()).isEqualTo(first.episodes());
        assertThat(again.watermark()).isEqualTo(first.watermark());
    }

    @Test
    void anEditPaysForItsChunkAndRetiresWhatNothingSupports() {
        load("oak,elm", "tin,zinc", "fog,oak");
        forgetCalls();

        Loaded edited = load("oak,elm", "tin,lead");

        assertThat(extractor.calls).hasSize(1);
        assertThat(embedder.texts()).hasSize(2).contains("lead");
        assertThat(backend.calls)
                .filteredOn(call -> call.equals("read") || call.equals("commit"))
                .containsExactly("read", "read", "commit");
        assertThat(edited.chunks()).extracting(Loaded.Chunk::outcome).containsExactly(UNCHANGED, CHANGED);
        assertThat(edited.removed()).isOne();
        assertThat(edited.retired()).hasSize(2);
        assertThat(cited()).containsExactly("elm: doc-0001", "lead: doc-0002", "oak: doc-0001", "tin: doc-0002");
        assertThat(history("doc-0002"))
                .singleElement()
                .matches(chunk -> chunk.content().contains("lead"));
        assertThat(memory.recall(ALICE, "zinc fog").block().text()).doesNotContain("zinc", "fog");
    }

    @Test
    void movedChunksCallNoModelAndTheirFactsKeepTheirIds() {
        List<RecordId> ids =
                load("oak", "tin").facts().stream().map(Written::id).toList();
        forgetCalls();

        Loaded moved = load("new", "tin", "oak");

        assertThat(moved.chunks()).extracting(Loaded.Chunk::outcome).containsExactly(NEW, UNCHANGED, MOVED);
        assertThat(extractor.calls).hasSize(1);
        assertThat(embedder.texts()).hasSize(2).allMatch(text -> text.contains("new"));
        assertThat(cited()).containsExactly("new: doc-0001", "oak: doc-0003", "tin: doc-0002");
        assertThat(all(store.list(ALICE).map(MemoryRecord::id))).containsAll(ids);
        assertThat(recall(RecallQuery.of("oak", ALICE).withLimit(1).withEpisodes(Episodes.CITED))
                        .records())
                .extracting(MemoryRecord::key)
                .endsWith("doc-0003");
    }

    @Test
    void anEmptyDocumentRetiresEverythingButWhatOthersStated() {
        remember(Fact.of("oak"));
        RecordId tin = load("oak", "tin", "fog", "elm").facts().get(1).id();
        memory.supersede(ALICE, tin.key(), Fact.of("steel")).block();
        load(named("other", "fog"));

        Loaded emptied = load(Document.markdown("doc", " \n"));

        assertThat(emptied.removed()).isEqualTo(4);
        assertThat(cited()).containsExactly("fog: other-0001", "oak:", "steel:");
        assertThat(history(tin.key()))
                .extracting(MemoryRecord::content, MemoryRecord::sources)
                .containsExactly(tuple("tin", List.of()), tuple("steel", List.of()));
        assertThat(memory.documents().get(ALICE, "doc").block().chunks()).isZero();

        assertThat(memory.documents().delete(ALICE, "other").block()).isTrue();
        assertThat(contents(ALICE)).containsExactlyInAnyOrder("oak", "steel");
        assertThat(all(memory.documents().list(ACME)))
                .extracting(StoredDocument::name)
                .containsExactly("doc");
    }

    @Test
    void newTagsAreStoredWithNoModelCall() {
        load("oak");
        forgetCalls();

        load(document("oak").withTags("ops").withMetadata(Map.of("owner", "ana")));

        assertThat(List.of(extractor.calls, embedder.calls)).allMatch(List::isEmpty);
        assertThat(memory.documents().get(ALICE, "doc").block())
                .extracting(StoredDocument::tags, StoredDocument::metadata)
                .containsExactly(List.of("ops"), Map.of("owner", "ana"));
        assertThat(all(store.search(
                        SearchQuery.of("oak", ALICE).withFilter(Filter.any().withTags("ops")))))
                .extracting(hit -> hit.record().key())
                .containsExactly("doc-0001");
    }

    @Test
    void concurrentAppendsEachAppearOnceAndRetireNothing() {
        load("first");

        List<Loaded> appended =
                all(Flux.range(0, 50).flatMap(i -> memory.documents().append(ALICE, document("note" + i))));

        assertThat(extractor.calls).hasSize(51);
        assertThat(appended).flatMap(Loaded::episodes).hasSize(50).doesNotHaveDuplicates();
        assertThat(all(memory.documents().chunks(ALICE, "doc").map(MemoryRecord::content)))
                .hasSize(51)
                .doesNotHaveDuplicates();
        assertThat(cited()).hasSize(51).contains("first: doc-0001");
    }

    @Test
    void aLoserWritesNothingPlansAgainAndKeepsItsExtractions() {
        Sinks.Empty<Void> release = Sinks.empty();
        extractor.answer(extraction ->
                (extraction.text().contains("slow") ? release.asMono() : Mono.empty()).then(bullets(extraction)));
        CompletableFuture<Loaded> loser = memory.load(ALICE, document("slow")).toFuture();
        await().until(() -> extractor.calls.size() == 1);

        load("rival", "more");
        release.tryEmitEmpty().orThrow();

        assertThat(loser.join().removed()).isOne();
        assertThat(extractor.calls).hasSize(3);
        assertThat(backend.count("commit")).isEqualTo(2);
        assertThat(cited()).containsExactly("slow: doc-0001");
    }

    @Test
    void rewritingMostOfALargeDocumentIsStillOneWrite() {
        load(IntStream.range(0, 300).mapToObj(i -> "old" + i).toArray(String[]::new));
        forgetCalls();

        load(IntStream.range(0, 200)
                .mapToObj(i -> (i % 70 == 0 ? "old" : "new") + i)
                .toArray(String[]::new));

        assertThat(backend.count("commit")).isOne();
        assertThat(extractor.calls).hasSize(197);
        assertThat(cited())
                .hasSize(200)
                .filteredOn(fact -> fact.startsWith("old"))
                .hasSize(3);
    }

    @Test
    void aFactThatIsRememberedAfterADocumentStatedItOutlivesTheDocument() {
        load("oak,elm,ash");

        Written plain = memory.remember(ALICE, Fact.of("oak")).block();
        memory.remember(ALICE, Fact.of("elm").withTags("tree")).block();
        forgetCalls();
        assertThat(memory.remember(ALICE, Fact.of("oak")).block()).isEqualTo(plain);
        assertThat(backend.commits).isEmpty();
        load("fir");

        assertThat(plain.outcome()).isEqualTo(Written.Outcome.UNCHANGED);
        assertThat(store.get(plain.id()).block().content()).isEqualTo("oak");
        assertThat(cited()).containsExactly("elm:", "fir: doc-0001", "oak:");
    }
}
