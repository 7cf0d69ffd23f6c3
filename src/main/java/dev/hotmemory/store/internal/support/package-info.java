/** Threads, meters, retries and calls to the embedder. Not API. */
@NullMarked
package dev.hotmemory.store.internal.support;

import org.jspecify.annotations.NullMarked;
