package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.Memory;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelOption;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every fault action at every kind of request that an open, a write or a read makes. */
class FaultsTest extends HotdataFixture {
    private static final List<String> OPENING =
            List.of("workspaces", "db_list", "db_create", "db_get", "info_schema", "index_list", "index_create");
    private static final List<String> WORKING = List.of(
            "query",
            "query_run",
            "result",
            "insert",
            "upload_create",
            "upload_parts",
            "upload_put",
            "upload_finalize",
            "load",
            "job");

    private final UnpooledByteBufAllocator buffers = new UnpooledByteBufAllocator(false);

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource({
        "status, 409", "status, 429", "status, 500", "status, 502", "status_after, 500", "status_after, 504",
        "drop_before, 0", "drop_after, 0", "delay, 0", "delay_after, 0", "hold, 0", "fail_job, 0"
    })
    void noAcknowledgedWriteIsLostOrDoubledAndNoBufferLeaks(String action, int status) {
        Consumer<String> inject =
                kind -> StandIn.fault("kind", kind, "action", action, "status", status, "seconds", 0.05);
        StandIn.configure("insert", "racy");
        StandIn.configure("mint_parts", true);
        OPENING.forEach(inject);
        Memory memory = open(builder()
                .workspace("")
                .lease(Duration.ofMinutes(10), Duration.ofMillis(100), Duration.ofMinutes(5))
                .httpClient(client -> client.option(ChannelOption.ALLOCATOR, buffers)));
        assertThat(StandIn.clearFaults()).as("every fault was met").isTrue();

        for (String kind : WORKING) {
            StandIn.configure("single_put_bytes", kind.equals("upload_parts") ? 0 : 1 << 20);
            StandIn.configure("force_async", kind.equals("job"));
            StandIn.configure("force_async_query", kind.equals("query_run") || kind.equals("result"));
            // A first revision goes by INSERT, and a second by upload and load.
            List<String> contents = kind.startsWith("upload") || kind.equals("load") || kind.equals("job")
                    ? List.of("One", "Two")
                    : List.of("One");
            inject.accept(kind);
            contents.forEach(content -> put(memory, kind, content).block());
            assertThat(StandIn.clearFaults())
                    .as("the fault at %s was met", kind)
                    .isTrue();
            assertThat(history(memory, kind)).isEqualTo(contents);
        }

        memory.close().block();

        StandIn.create(NAME, Table.ALL); // As a provision that lost a race leaves it.
        inject.accept("db_delete");
        assertThat(history(open(), "load")).containsExactly("One", "Two");
        assertThat(StandIn.clearFaults()).as("the fault at db_delete was met").isTrue();
        assertThat(StandIn.databaseIds(NAME)).hasSize(1);

        StandIn.assertPythonReads(NAME);
        await().atMost(Duration.ofSeconds(5))
                .untilAsserted(() -> assertThat(buffers.metric().usedDirectMemory()
                                + buffers.metric().usedHeapMemory())
                        .isZero());
    }
}
