package dev.hotmemory.jmh;

import com.zaxxer.hikari.HikariDataSource;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Scope;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.filter.MetadataFilterBuilder;
import dev.langchain4j.store.embedding.pgvector.DefaultMetadataStorageConfig;
import dev.langchain4j.store.embedding.pgvector.MetadataStorageMode;
import dev.langchain4j.store.embedding.pgvector.PgVectorEmbeddingStore;
import java.net.URI;
import java.sql.SQLException;
import java.util.List;

/** LangChain4j's PgVector store, on a pool of 16, with the scope in an indexed column of its own. */
final class PgVectorPeer implements AutoCloseable {
    private final HikariDataSource pool = new HikariDataSource();
    private final Corpus corpus;
    private final PgVectorEmbeddingStore store;

    PgVectorPeer(String r2dbcUrl, String table, Corpus corpus) {
        this.corpus = corpus;
        URI server = URI.create(r2dbcUrl.substring("r2dbc:".length()));
        String[] login = server.getUserInfo().split(":", 2);
        pool.setJdbcUrl("jdbc:postgresql://" + server.getHost() + ":" + server.getPort() + server.getPath());
        pool.setUsername(login[0]);
        pool.setPassword(login[1]);
        pool.setMaximumPoolSize(16);
        store = PgVectorEmbeddingStore.datasourceBuilder()
                .datasource(pool)
                .table(table)
                .dimension(corpus.dimensions())
                .metadataStorageConfig(DefaultMetadataStorageConfig.builder()
                        .storageMode(MetadataStorageMode.COLUMN_PER_KEY)
                        .columnDefinitions(List.of("scope text"))
                        .indexes(List.of("scope"))
                        .indexType("BTREE")
                        .build())
                .build();
    }

    /** Stores the drafts with one call. */
    void add(List<Draft> drafts) {
        List<TextSegment> segments = drafts.stream()
                .map(draft -> TextSegment.from(
                        draft.fact().content(),
                        Metadata.from("scope", draft.scope().path())))
                .toList();
        store.addAll(
                segments.stream()
                        .map(segment -> Embedding.from(corpus.vector(segment.text())))
                        .toList(),
                segments);
    }

    List<String> nearest(Scope scope, String question) {
        var request = EmbeddingSearchRequest.builder()
                .queryEmbedding(Embedding.from(corpus.vector(question)))
                .filter(MetadataFilterBuilder.metadataKey("scope").isEqualTo(scope.path()))
                .maxResults(10)
                .build();
        return store.search(request).matches().stream()
                .map(match -> match.embedded().text())
                .toList();
    }

    void execute(String sql) throws SQLException {
        try (var connection = pool.getConnection();
                var statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
