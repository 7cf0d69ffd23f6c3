/** Revisioned records under keys: the layer that {@code Memory} stands on, and the only caller of a backend. */
@NullMarked
package dev.hotmemory.store;

import org.jspecify.annotations.NullMarked;
