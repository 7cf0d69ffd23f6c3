package dev.hotmemory.lifecycle;

/**
 * What an import did.
 *
 * @param written how many keys it created or gave later revisions
 * @param kept how many keys it left as they were, as the store had their revisions already
 */
public record Imported(long written, long kept) {}
