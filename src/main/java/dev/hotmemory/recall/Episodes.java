package dev.hotmemory.recall;

/** Which episodes (turns and chunks) a recall returns after its facts. */
public enum Episodes {
    NONE,
    /** Those that the facts in the block cite. The limit does not apply to them. */
    CITED,
    /** Those that match the query themselves. The default. */
    SEARCH
}
