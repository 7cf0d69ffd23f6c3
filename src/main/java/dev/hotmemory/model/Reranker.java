package dev.hotmemory.model;

import java.util.List;
import reactor.core.publisher.Mono;

/** Judges how well each text answers a query, usually with a cross-encoder. */
@FunctionalInterface
public interface Reranker {
    /**
     * Emits one score for each text, in order; higher is better. Scores that all lie in 0 to 1 are used as they are, and
     * others as logits.
     */
    Mono<List<Double>> score(String query, List<String> texts);
}
