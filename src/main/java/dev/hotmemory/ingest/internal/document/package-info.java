/** Cuts documents into chunks, and stores a new version at the cost of what changed. Not API. */
@NullMarked
package dev.hotmemory.ingest.internal.document;

import org.jspecify.annotations.NullMarked;
