/** The machinery behind the store, which ingest and recall share. Not API. */
@NullMarked
package dev.hotmemory.store.internal;

import org.jspecify.annotations.NullMarked;
