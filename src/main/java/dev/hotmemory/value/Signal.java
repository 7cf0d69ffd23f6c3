package dev.hotmemory.value;

/** One reason for a record's rank. A score is the sum of its signals. */
public enum Signal {
    /** The record is near the query in the embedder's space. */
    MEANING,
    /** Its cues are. Only {@link Ranking#FUSED} counts this apart from {@link #MEANING}. */
    CUES,
    /** It has the query's words, or is of a date that the query names. */
    WORDS,
    /** The turns around it have words of the query that it lacks. */
    CONTEXT,
    /** A turn close to it matches the query better than it does. */
    NEARBY,
    /** It follows a turn that has the query's words, as an answer follows a question. */
    REPLY,
    /** The query names its speaker. */
    SPEAKER,
    /** It opens a sitting, where people tell their news. */
    OPENING,
    /** It is a long turn, which matches many queries by chance. Never positive. */
    LENGTH,
    /** It shares an entity with a better hit. */
    ENTITIES,
    /** The reranker's score, which takes the place of the signals above. */
    RERANKER,
    /** It is new, or old. */
    RECENCY,
    /** It began inside the query's time window, or outside it. */
    TIME_WINDOW
}
