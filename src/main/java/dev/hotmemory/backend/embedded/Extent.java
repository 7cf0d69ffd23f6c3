package dev.hotmemory.backend.embedded;

import dev.hotmemory.value.Scope;

/**
 * What one index covers: a scope with all below it, so that a parent of thousands is searched as fast as one scope.
 *
 * @param history whether it has every revision, for as-of searches, or only the current ones
 */
record Extent(Scope scope, boolean history) {}
