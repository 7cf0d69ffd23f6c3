package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.error.ConflictException;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A text that is being loaded or appended: its chunks, and what the models have made of them, which outlasts a conflict. */
final class Version {
    /** Half of a SHA-256, in hex. */
    private static final int HASH_LENGTH = 32;

    final DocumentKeys keys;
    final Document document;
    final List<String> texts;

    /** The empty text for a blank chunk. */
    final List<String> hashes;

    /** By hash, like {@link #facts}. */
    final Map<String, float[]> vectors = new ConcurrentHashMap<>();

    final Map<String, List<KeyedFact>> facts = new ConcurrentHashMap<>();

    /** What its chunks have in common. */
    final Fact episode;

    Version(Scope scope, Document document) {
        Fact common = Fact.of("chunk")
                .withKind(Kind.EPISODE)
                .withActor(document.actor())
                .withTags(document.tags());
        Instant observed = document.observedAt();
        this.keys = DocumentKeys.of(scope, document.name());
        this.document = document;
        this.episode =
                Facts.checked((observed == null ? common : common.withObservedAt(observed)).withPayload(keys.mark()));
        this.texts = Chunker.cut(document.text(), document.chunkLength(), document.isMarkdown());
        this.hashes =
                texts.stream().map(text -> Text.isBlank(text) ? "" : hash(text)).toList();
    }

    static String hash(String text) {
        return Text.sha256(text).substring(0, HASH_LENGTH);
    }

    int size() {
        return texts.size();
    }

    boolean isBlank(int index) {
        return hashes.get(index).isEmpty();
    }

    Stream<KeyedFact> extracted() {
        return facts.values().stream().flatMap(List::stream);
    }

    /** Fails unless the stored document is the one that the caller expects, if it expects one. */
    void requireExpected(@Nullable StoredDocument stored) {
        String expected = document.expectedWatermark();
        if (expected != null && !expected.equals(watermarkOf(stored))) {
            throw new ConflictException("The document does not have the expected watermark");
        }
    }

    static String watermarkOf(@Nullable StoredDocument stored) {
        return stored == null ? "" : stored.watermark();
    }
}
