package dev.hotmemory.jmh;

import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Scope;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import org.apache.lucene.document.BinaryDocValuesField;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.StringField;
import org.apache.lucene.index.BinaryDocValues;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.LeafReader;
import org.apache.lucene.index.StoredFields;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.DocIdSetIterator;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.store.FSDirectory;
import org.apache.lucene.util.BytesRef;
import org.apache.lucene.util.VectorUtil;
import reactor.core.publisher.Flux;

/** An exact scan of float vectors in Lucene, on one thread, at its best: one mapped segment, with each scope in one run. */
final class LuceneScan implements VectorStores.Nearest {
    private final Corpus corpus;
    private final FSDirectory directory;
    private final DirectoryReader index;

    LuceneScan(Flux<Draft> drafts, Corpus corpus, Folder folder) throws IOException {
        this.corpus = corpus;
        this.directory = FSDirectory.open(folder.path);
        try (var writer = new IndexWriter(directory, new IndexWriterConfig().setRAMBufferSizeMB(1024))) {
            for (Draft draft : drafts.sort(
                            Comparator.comparing(draft -> draft.scope().path()))
                    .toIterable()) {
                ByteBuffer vector =
                        ByteBuffer.allocate(Float.BYTES * corpus.dimensions()).order(ByteOrder.nativeOrder());
                vector.asFloatBuffer().put(corpus.vector(draft.fact().content()));
                writer.addDocument(List.of(
                        new StringField("scope", draft.scope().path(), Field.Store.NO),
                        new StoredField("text", draft.fact().content()),
                        new BinaryDocValuesField("vector", new BytesRef(vector.array()))));
            }
            writer.forceMerge(1);
        }
        this.index = DirectoryReader.open(directory);
    }

    @Override
    public List<String> find(String question, Scope scope) throws IOException {
        float[] query = corpus.vector(question);
        var vector = new float[query.length];
        LeafReader segment = index.leaves().get(0).reader();
        DocIdSetIterator docs = scope == null
                ? DocIdSetIterator.all(segment.maxDoc())
                : segment.postings(new Term("scope", scope.path()));
        BinaryDocValues vectors = segment.getBinaryDocValues("vector");
        Queue<ScoreDoc> worstFirst = new PriorityQueue<>(Comparator.comparingDouble(hit -> hit.score));
        for (int doc = docs.nextDoc(); doc != DocIdSetIterator.NO_MORE_DOCS; doc = docs.nextDoc()) {
            vectors.advanceExact(doc);
            BytesRef bytes = vectors.binaryValue();
            ByteBuffer.wrap(bytes.bytes, bytes.offset, bytes.length)
                    .order(ByteOrder.nativeOrder())
                    .asFloatBuffer()
                    .get(vector);
            float score = VectorUtil.dotProduct(query, vector);
            if (worstFirst.size() < VectorStores.LIMIT || score > worstFirst.element().score) {
                worstFirst.add(new ScoreDoc(doc, score));
                if (worstFirst.size() > VectorStores.LIMIT) {
                    worstFirst.remove();
                }
            }
        }
        StoredFields fields = segment.storedFields();
        List<String> texts = new ArrayList<>();
        while (!worstFirst.isEmpty()) {
            texts.add(0, fields.document(worstFirst.remove().doc).get("text"));
        }
        return texts;
    }

    @Override
    public void close() throws IOException {
        index.close();
        directory.close();
    }
}
