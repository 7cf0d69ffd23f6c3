package dev.hotmemory.value;

/** How a search orders records. */
public enum Ranking {
    /** Meaning, words and conversational context together. The default. */
    HYBRID,
    /** The cosine distance of the content alone, as in the Python library. */
    VECTOR,
    /** Reciprocal rank fusion of BM25, content distance and cue distance, as in the Python library. */
    FUSED,
    /** Words and conversational context. Needs no embedder, and is the default without one. */
    TEXT
}
