package dev.hotmemory.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.model.Extraction;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeEach;
import reactor.core.publisher.Mono;

/** Documents whose sections are one chunk each, and an extractor that finds a fact in each line that starts with "- ". */
public abstract class DocumentFixture extends MemoryFixture {
    protected DocumentFixture() {}

    protected DocumentFixture(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @BeforeEach
    protected final void extractBullets() {
        extractor.answer(DocumentFixture::bullets);
    }

    protected static Mono<List<Fact>> bullets(Extraction extraction) {
        return Mono.just(extraction
                .text()
                .lines()
                .filter(line -> line.startsWith("- "))
                .map(line -> Fact.of(line.substring(2)))
                .toList());
    }

    /** A section's facts are separated by commas. */
    protected static Document document(String... sections) {
        return named("doc", sections);
    }

    protected static Document named(String name, String... sections) {
        String text = Arrays.stream(sections)
                .map(section -> ("- " + section.replace(",", "\n- ") + "\n" + "=".repeat(60)).substring(0, 60))
                .collect(Collectors.joining("\n\n"));
        return Document.markdown(name, text).withChunkLength(100);
    }

    protected final Loaded load(String... sections) {
        return load(document(sections));
    }

    protected final Loaded load(Document document) {
        return memory.load(ALICE, document).block();
    }

    /** Each fact with the keys that it cites, as in "oak: doc-0001". Fails if a cited chunk does not state it. */
    protected final List<String> cited() {
        List<MemoryRecord> records = all(store.list(ALICE));
        Map<String, String> texts =
                records.stream().collect(Collectors.toMap(record -> record.id().toString(), MemoryRecord::content));
        return records.stream()
                .filter(record -> !record.isEpisode())
                .map(fact -> {
                    fact.cited()
                            .forEach(id -> assertThat(texts.get(id.toString())).contains("- " + fact.content() + "\n"));
                    return fact.content() + ":"
                            + fact.cited().map(id -> " " + id.key()).sorted().collect(Collectors.joining());
                })
                .sorted()
                .toList();
    }

    protected final List<String> episodeKeys() {
        return all(store.list(ALICE, Filter.any().withKinds(Kind.EPISODE))
                .map(MemoryRecord::key)
                .sort());
    }

    protected final void forgetCalls() {
        extractor.calls.clear();
        embedder.calls.clear();
        embedder.queries.clear();
        backend.calls.clear();
        backend.commits.clear();
    }
}
