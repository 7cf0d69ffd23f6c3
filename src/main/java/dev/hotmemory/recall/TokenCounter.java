package dev.hotmemory.recall;

/** Measures text for a budget. It is called on the recall's own thread and must be quick. */
@FunctionalInterface
public interface TokenCounter {
    int count(String text);
}
