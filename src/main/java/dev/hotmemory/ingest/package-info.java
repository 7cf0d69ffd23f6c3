/** Taking in conversations and documents, and drawing facts from them. */
@NullMarked
package dev.hotmemory.ingest;

import org.jspecify.annotations.NullMarked;
