/** How turns and texts become episodes and facts. Not API. */
@NullMarked
package dev.hotmemory.ingest.internal;

import org.jspecify.annotations.NullMarked;
