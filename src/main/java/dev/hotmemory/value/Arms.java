package dev.hotmemory.value;

/**
 * Which ways of finding records a scope's recalls use, beside meaning.
 *
 * @param text matching words; it runs even when off if there is no query vector, as nothing else could answer
 * @param graph following shared entities, where a query asks for that
 */
public record Arms(boolean text, boolean graph) {
    /** The default. */
    public static final Arms ALL = new Arms(true, true);

    public Arms withText(boolean text) {
        return new Arms(text, graph);
    }

    public Arms withGraph(boolean graph) {
        return new Arms(text, graph);
    }
}
