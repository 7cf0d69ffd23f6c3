package dev.hotmemory.spring;

import dev.hotmemory.MemoryBuilder;

/** A bean that changes the auto-configured memory's settings, after the properties have been applied. */
@FunctionalInterface
public interface MemoryCustomizer {
    void customize(MemoryBuilder builder);
}
