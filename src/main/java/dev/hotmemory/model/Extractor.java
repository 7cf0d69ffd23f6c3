package dev.hotmemory.model;

import dev.hotmemory.value.Fact;
import java.util.List;
import reactor.core.publisher.Mono;

/** Draws facts from a text, usually with a language model. */
@FunctionalInterface
public interface Extractor {
    /**
     * Emits the facts, or an empty list if there are none. A failure must be an error, so that the text is tried again.
     *
     * <p>A fact may cite passages by their ids with {@link Fact#withSources}; one that cites none rests on them all. It
     * may name a known record with {@link Fact#withReplaces}; a record that is not among the known ones is ignored.
     */
    Mono<List<Fact>> extract(Extraction extraction);
}
