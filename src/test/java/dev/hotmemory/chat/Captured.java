package dev.hotmemory.chat;

import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.function.Supplier;

/** Reads back what a chat captured. */
public final class Captured {
    private Captured() {}

    /** The scope's turns in the order of their places, once there are {@code count}. */
    public static List<String> turns(Memory memory, Scope scope, int count) {
        Supplier<List<String>> turns = () -> memory.store()
                .list(scope)
                .filter(record -> record.place().isPresent())
                .sort(Comparator.comparing(
                        record -> record.place().orElseThrow().number()))
                .map(MemoryRecord::content)
                .collectList()
                .block();
        return await().pollInterval(Duration.ofMillis(10)).until(turns::get, found -> found.size() >= count);
    }
}
