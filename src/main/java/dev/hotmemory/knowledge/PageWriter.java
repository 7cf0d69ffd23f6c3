package dev.hotmemory.knowledge;

import dev.hotmemory.recall.Recall;
import reactor.core.publisher.Mono;

/** Writes a page from what was recalled for it, usually with a chat model. */
@FunctionalInterface
public interface PageWriter {
    /** Emits the page's new Markdown, or nothing to leave it as it is. It must not block. */
    Mono<String> write(Page page, Recall recalled);
}
