package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.internal.Workers;
import dev.hotmemory.backend.internal.index.Extent;
import dev.hotmemory.backend.internal.index.Streamed;
import dev.hotmemory.backend.internal.index.StreamedSearch;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/** Searches of extents that do not fit the cache. Those that wait for the same extents share the next reading of them. */
final class UncachedSearches {
    /** Each search holds its best rows until the reading ends. */
    private static final int MAX_SHARING = 128;

    private record Waiting(
            List<Extent> extents, Supplier<StreamedSearch> search, MonoSink<Found> caller, AtomicBoolean cancelled) {}

    private final Workers scanners;
    private final Function<Extent, Streamed> streams;
    private final Counter readings;
    private final Queue<Waiting> waiting = new ConcurrentLinkedQueue<>();

    UncachedSearches(Workers scanners, Function<Extent, Streamed> streams, MeterRegistry meters) {
        this.scanners = scanners;
        this.streams = streams;
        this.readings = meters.counter("hotmemory.embedded.uncached.searches");
    }

    /** A search joins only a reading that begins after it, and so sees every commit that came before. */
    Mono<Found> search(List<Extent> extents, Supplier<StreamedSearch> search) {
        return Mono.create(caller -> {
            var cancelled = new AtomicBoolean();
            caller.onCancel(() -> cancelled.set(true));
            waiting.add(new Waiting(extents, search, caller, cancelled));
            scanners.execute(this::runWaiting);
        });
    }

    private void runWaiting() {
        List<Waiting> group = nextGroup();
        if (group.isEmpty()) {
            return;
        }
        List<Extent> extents = group.get(0).extents();
        readings.increment(extents.size());
        List<Found> answers;
        try {
            answers = StreamedSearch.runAll(
                    group.stream().map(one -> one.search().get()).toList(),
                    extents.stream().map(streams).toList());
        } catch (RuntimeException | Error e) {
            group.forEach(failed -> failed.caller().error(Failures.of(e)));
            return;
        }
        for (int i = 0; i < group.size(); i++) {
            group.get(i).caller().success(answers.get(i));
        }
    }

    /** The search that has waited longest, and others of the same extents. */
    private synchronized List<Waiting> nextGroup() {
        List<Waiting> group = new ArrayList<>();
        for (Iterator<Waiting> all = waiting.iterator(); all.hasNext() && group.size() < MAX_SHARING; ) {
            Waiting next = all.next();
            if (next.cancelled().get()) {
                all.remove();
            } else if (group.isEmpty() || next.extents().equals(group.get(0).extents())) {
                all.remove();
                group.add(next);
            }
        }
        return group;
    }
}
