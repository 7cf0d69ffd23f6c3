package dev.hotmemory.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import java.lang.ref.WeakReference;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.publisher.Sinks;

@Timeout(60)
class RetentionTest {
    @Test
    void workThatWaitsForAModelKeepsNothingThatItsSearchHeld() {
        Backend real = EmbeddedBackend.inMemory();
        var held = new AtomicReference<WeakReference<List<Found>>>();
        var holding = (Backend) Proxy.newProxyInstance(
                Backend.class.getClassLoader(), new Class<?>[] {Backend.class}, (proxy, method, arguments) -> {
                    if (!method.getName().equals("search")) {
                        return method.invoke(real, arguments);
                    }
                    List<Found> index = new ArrayList<>();
                    held.set(new WeakReference<>(index));
                    return real.search((Search) arguments[0]).doOnNext(index::add);
                });
        Sinks.One<List<Fact>> facts = Sinks.one();
        Memory memory =
                Memory.builder(holding).extractor(extraction -> facts.asMono()).build();

        var capture = memory.capture(Scope.of("ana"), "The kiln is hot").toFuture();

        await().until(() -> facts.currentSubscriberCount() == 1);
        await().until(() -> {
            System.gc();
            return held.get().refersTo(null);
        });
        facts.tryEmitValue(List.of(Fact.of("The kiln is hot"))).orThrow();
        assertThat(capture.join()).hasSize(1);
        memory.close().block();
    }
}
