package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.internal.Workers;
import java.util.concurrent.CompletableFuture;
import reactor.core.publisher.Mono;

/** Runs opens and closes one after another, each on a thread that ends with it. A cancel does not stop one. */
final class Lifecycle {
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

    Mono<Void> inTurn(Runnable step) {
        return Mono.fromFuture(() -> enqueue(step), true).onErrorMap(Failures::of);
    }

    private synchronized CompletableFuture<Void> enqueue(Runnable step) {
        last = last.exceptionally(reportedToItsCaller -> null)
                .thenRunAsync(
                        step, task -> Workers.daemon("embedded-lifecycle", task).start());
        return last;
    }
}
