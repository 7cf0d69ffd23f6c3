package dev.hotmemory.backend.internal.index;

import dev.hotmemory.value.Scope;

/**
 * What one index covers: a scope with all below it, so that a parent of thousands is searched as fast as one scope.
 *
 * @param history whether it has every revision, for as-of searches, or only the current ones
 */
public record Extent(Scope scope, boolean history) {}
