package dev.hotmemory.backend;

import io.micrometer.core.instrument.MeterRegistry;
import org.jspecify.annotations.Nullable;

/**
 * What a backend is told when it opens.
 *
 * @param space the embedder's model, which the storage adopts if it has none yet; null without an embedder
 */
public record Opening(@Nullable EmbeddingSpace space, MeterRegistry meters) {}
