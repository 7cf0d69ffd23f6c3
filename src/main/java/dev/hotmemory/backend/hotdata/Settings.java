package dev.hotmemory.backend.hotdata;

import dev.hotmemory.internal.http.Backoff;
import java.net.URI;
import java.time.Duration;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What the builder resolved.
 *
 * @param name of the database; null if it is opened by {@code id}
 * @param workspace null to discover it
 */
record Settings(
        @Nullable String name,
        @Nullable String id,
        URI url,
        String apiKey,
        @Nullable String workspace,
        boolean readOnly,
        Set<Index> indexes,
        Duration timeout,
        Backoff backoff,
        Duration patience,
        Lease.Times lease) {
    @Override
    public String toString() {
        return "Settings[" + url + "]";
    }
}
