/**
 * Search in this process, for the backends that keep scopes on the heap. An {@code IndexCache} holds a {@code
 * ScopeIndex} for each, and an {@code IndexSearch} scores them. Not API.
 */
@NullMarked
package dev.hotmemory.backend.internal.index;

import org.jspecify.annotations.NullMarked;
