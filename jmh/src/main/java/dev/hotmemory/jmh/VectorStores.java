package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.filter.MetadataFilterBuilder;
import dev.langchain4j.store.embedding.inmemory.InMemoryEmbeddingStore;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.vectorstore.SearchRequest;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import org.springframework.ai.vectorstore.filter.FilterExpressionBuilder;
import reactor.core.publisher.Flux;

/** The stores that {@link VectorSearch} compares, each filled with the same drafts and used as its makers show. */
final class VectorStores {
    static final int LIMIT = 10;

    /** Finds the texts nearest to a question. */
    interface Nearest extends AutoCloseable {
        /** The scope is null if the store has only one, so that a peer need not filter. */
        List<String> find(String question, Scope scope) throws IOException;

        @Override
        default void close() throws IOException {}
    }

    private VectorStores() {}

    static Nearest hotmemory(Flux<Draft> drafts, Corpus corpus, Folder folder) {
        Memory memory = folder.open(corpus);
        memory.store().putAll(drafts).blockLast();
        return new Nearest() {
            @Override
            public List<String> find(String question, Scope scope) {
                var query = SearchQuery.of(question, scope == null ? Corpus.scope(0) : scope)
                        .withRanking(Ranking.VECTOR)
                        .withLimit(LIMIT);
                return memory.store()
                        .search(query)
                        .map(hit -> hit.record().content())
                        .collectList()
                        .block();
            }

            @Override
            public void close() {
                memory.close().block();
            }
        };
    }

    static Nearest langchain4j(Flux<Draft> drafts, Corpus corpus) {
        var store = new InMemoryEmbeddingStore<TextSegment>();
        List<TextSegment> segments = drafts.map(draft -> TextSegment.from(
                        draft.fact().content(),
                        Metadata.from("scope", draft.scope().path())))
                .collectList()
                .block();
        store.addAll(
                segments.stream()
                        .map(segment -> Embedding.from(corpus.vector(segment.text())))
                        .toList(),
                segments);
        return (question, scope) -> {
            var request = EmbeddingSearchRequest.builder()
                    .queryEmbedding(Embedding.from(corpus.vector(question)))
                    .filter(
                            scope == null
                                    ? null
                                    : MetadataFilterBuilder.metadataKey("scope").isEqualTo(scope.path()))
                    .maxResults(LIMIT)
                    .build();
            return store.search(request).matches().stream()
                    .map(match -> match.embedded().text())
                    .toList();
        };
    }

    static Nearest springAi(Flux<Draft> drafts, Corpus corpus) {
        SimpleVectorStore store =
                SimpleVectorStore.builder(new SpringModel(corpus)).build();
        store.add(drafts.map(draft -> new Document(
                        draft.key(),
                        draft.fact().content(),
                        Map.of("scope", draft.scope().path())))
                .collectList()
                .block());
        return (question, scope) -> {
            var request = SearchRequest.builder()
                    .query(question)
                    .filterExpression(
                            scope == null
                                    ? null
                                    : new FilterExpressionBuilder()
                                            .eq("scope", scope.path())
                                            .build())
                    .topK(LIMIT)
                    .build();
            return store.similaritySearch(request).stream()
                    .map(Document::getText)
                    .toList();
        };
    }

    private record SpringModel(Corpus corpus) implements EmbeddingModel {
        @Override
        public EmbeddingResponse call(EmbeddingRequest request) {
            return new EmbeddingResponse(request.getInstructions().stream()
                    .map(text -> new org.springframework.ai.embedding.Embedding(corpus.vector(text), 0))
                    .toList());
        }

        @Override
        public float[] embed(Document document) {
            return corpus.vector(document.getText());
        }
    }
}
