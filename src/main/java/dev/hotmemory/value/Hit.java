package dev.hotmemory.value;

import java.util.OptionalDouble;

/**
 * A record that a search found.
 *
 * @param distance the cosine distance of its content from the query, 0 to 2; empty where no vectors were compared
 */
public record Hit(MemoryRecord record, OptionalDouble distance) {}
