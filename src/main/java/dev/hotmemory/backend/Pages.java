package dev.hotmemory.backend;

import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Turns a paged read into a stream. */
public final class Pages {
    private Pages() {}

    /**
     * Reads at most one page ahead of demand, until a page is empty or shorter than {@code size}.
     *
     * @param after reads the page that follows an item, or the first page when given none
     */
    public static <T> Flux<T> of(int size, Function<Optional<T>, Mono<List<T>>> after) {
        return Mono.defer(() -> after.apply(Optional.empty()))
                .expand(page -> page.size() < size
                        ? Mono.empty()
                        : Mono.defer(() -> after.apply(Optional.of(page.get(page.size() - 1)))))
                .concatMapIterable(page -> page, 1);
    }
}
