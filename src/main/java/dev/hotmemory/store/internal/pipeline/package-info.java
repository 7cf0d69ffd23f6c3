/** The write pipeline: queue, plan, embed, commit. It knows no rule about records. Not API. */
@NullMarked
package dev.hotmemory.store.internal.pipeline;

import org.jspecify.annotations.NullMarked;
