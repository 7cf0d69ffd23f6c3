/** Observations, and the repair of derived data. Not API. */
@NullMarked
package dev.hotmemory.knowledge.internal;

import org.jspecify.annotations.NullMarked;
