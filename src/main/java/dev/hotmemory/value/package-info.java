/** Immutable values: what callers pass in and get back. */
@NullMarked
package dev.hotmemory.value;

import org.jspecify.annotations.NullMarked;
