package dev.hotmemory.recall;

import dev.hotmemory.value.MemoryRecord;

/** Writes one record for the block. The block is these texts joined with line breaks, so escaping is up to the renderer. */
@FunctionalInterface
public interface Renderer {
    String render(MemoryRecord record);
}
