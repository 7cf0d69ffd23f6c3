package dev.hotmemory.recall;

/** A score for which a recall can set a minimum. A floor on a score that was not measured removes nothing. */
public enum Floor {
    /** The cosine similarity of a record's content to the query. */
    SIMILARITY,
    /** Its BM25 score. */
    TEXT,
    /** The reranker's score, from 0 to 1. */
    RERANKER,
    /** The score that orders the results. */
    FINAL
}
