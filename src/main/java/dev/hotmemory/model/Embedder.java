package dev.hotmemory.model;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import java.util.List;
import reactor.core.publisher.Mono;

/** Turns texts into vectors. A store keeps the model's name and size, and refuses to open with others. */
public interface Embedder {
    String model();

    int dimensions();

    /**
     * Emits one vector for each text, in order. Signal {@link OverloadedException} for "not now", {@link
     * UnavailableException} when the model is down, and {@link RefusedException} for a text that it cannot take.
     */
    Mono<List<float[]>> embed(List<String> texts);

    /** Embeds a search query. Subscribed on the searching caller's thread, so it must not block. */
    default Mono<float[]> embedQuery(String query) {
        return embed(List.of(query)).map(vectors -> {
            if (vectors.size() != 1) {
                throw new UnavailableException("The embedder gave " + vectors.size() + " vectors for 1 text");
            }
            return vectors.get(0);
        });
    }

    /** The most texts that one call of {@link #embed} gets. */
    default int maxBatchSize() {
        return 256;
    }

    /** The most code points of one text. Of a longer one only the start is embedded; all of it is stored. */
    default int maxTextLength() {
        return 8000;
    }
}
