/** What a write does to the records, as plain functions. Not API. */
@NullMarked
package dev.hotmemory.store.internal.rules;

import org.jspecify.annotations.NullMarked;
