package dev.hotmemory.examples.snippets;

import dev.hotmemory.Memory;
import dev.hotmemory.ingest.Document;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Scope;
import java.util.List;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The code of docs/documents.md and docs/lifecycle.md. */
final class DocumentSnippets {
    private DocumentSnippets() {}

    static List<Mono<Loaded>> load(Memory memory, Scope team, String markdown) {
        Mono<Loaded> loaded = memory.load(team, "docs/runbook.md", markdown);

        Document runbook = Document.markdown("docs/runbook.md", markdown).withTags("ops");
        Mono<Loaded> tagged = memory.load(team, runbook.onProgress(System.out::println));
        return List.of(loaded, tagged);
    }

    static Flux<Change> changes(Memory memory, Scope ana) {
        Flux<Change> hers = memory.changes().filter(change -> change.concerns(ana));
        return hers;
    }
}
