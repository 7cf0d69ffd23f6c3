package dev.hotmemory.backend;

import dev.hotmemory.error.RefusedException;

/** The model that made a store's vectors. Vectors of two models cannot be compared. */
public record EmbeddingSpace(String model, int dimensions) {
    public EmbeddingSpace {
        RefusedException.require(
                !model.isBlank() && dimensions > 0, "An embedder needs a model name and a positive size");
    }

    /** Refuses, naming both, unless {@code stored} is this space. */
    public void requireSameAs(EmbeddingSpace stored) {
        if (!equals(stored)) {
            throw new RefusedException("The store holds vectors of " + stored + ", but the embedder is " + this
                    + ". Open it with its own model, or export it and import it into a new store.");
        }
    }

    @Override
    public String toString() {
        return "model '" + model + "' with " + dimensions + " dimensions";
    }
}
