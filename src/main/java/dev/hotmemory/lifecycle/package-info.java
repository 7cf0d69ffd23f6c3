/** Whole scopes: their counts and settings, clearing them, and moving them between stores. */
@NullMarked
package dev.hotmemory.lifecycle;

import org.jspecify.annotations.NullMarked;
