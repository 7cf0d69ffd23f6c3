/** What all memories of one process share. Not API. */
@NullMarked
package dev.hotmemory.internal.process;

import org.jspecify.annotations.NullMarked;
