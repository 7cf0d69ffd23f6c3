package dev.hotmemory.backend.hotdata;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiPredicate;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** Makes work wait for the earlier work that it clashes with, and for no other. */
final class Gate<K> {
    /** A place in the order, held until {@link #leave}. */
    final class Pass {
        private final K key;
        private final Mono<Void> turn;
        private final Sinks.Empty<Void> left = Sinks.empty();

        private Pass(K key, Mono<Void> turn) {
            this.key = key;
            this.turn = turn;
        }

        Mono<Void> turn() {
            return turn;
        }

        void leave() {
            synchronized (inside) {
                inside.remove(this);
            }
            left.tryEmitEmpty();
        }
    }

    private final BiPredicate<K, K> clash;
    private final List<Pass> inside = new ArrayList<>();

    Gate(BiPredicate<K, K> clash) {
        this.clash = clash;
    }

    Pass enter(K key) {
        synchronized (inside) {
            var pass = new Pass(
                    key,
                    Mono.when(inside.stream()
                            .filter(earlier -> clash.test(earlier.key, key))
                            .map(earlier -> earlier.left.asMono())
                            .toList()));
            inside.add(pass);
            return pass;
        }
    }

    <T> Mono<T> run(K key, Mono<T> work) {
        return Mono.using(() -> enter(key), pass -> pass.turn().then(work), Pass::leave);
    }
}
