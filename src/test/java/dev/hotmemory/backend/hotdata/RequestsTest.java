package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.recall.Episodes;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.testing.TestEmbedder;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;

/** Requests are the cost on Hotdata, so these count them. */
class RequestsTest extends HotdataFixture {
    private static List<Fact> facts(int count) {
        return IntStream.range(0, count).mapToObj(i -> cued("Fact " + i)).toList();
    }

    @Test
    void aNewPutIsOneReadAndAnInsertForEachTable() {
        put(openHoldingTheLease(), "k", "New").block();
        assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 1, "insert", 2));
    }

    @Test
    void aDuplicateIsOneRead() {
        put(openHoldingTheLease(), "first", "The first fact").block();
        assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 1));
    }

    @Test
    void aLargeWriteIsOneReadAndALoadForEachTable() {
        openHoldingTheLease().remember(SCOPE, facts(500)).block();
        assertThat(StandIn.takeRequests())
                .isEqualTo(Map.of("query", 1, "upload_create", 2, "upload_put", 2, "upload_finalize", 2, "load", 2));
    }

    @Test
    void aLockedTableRepeatsOnlyTheLoad() {
        Memory memory = openHoldingTheLease();
        StandIn.fault("kind", "load", "contains", "memory_v1", "status", 409, "count", 20);

        memory.remember(SCOPE, facts(500)).block();

        assertThat(StandIn.takeRequests()).containsEntry("upload_put", 2).containsEntry("load", 22);
        assertThat(meters.get("hotmemory.hotdata.locked").counter().count()).isEqualTo(20);
        assertThat(meters.get("hotmemory.hotdata.deferrals").counter().count()).isEqualTo(2);
        assertThat(meters.get("hotmemory.hotdata.requests")
                        .tags("kind", "load", "status", "409")
                        .timer()
                        .count())
                .isEqualTo(20);
        assertThat(meters.get("hotmemory.hotdata.bytes")
                        .tags("kind", "upload_put", "direction", "sent")
                        .counter()
                        .count())
                .isPositive();
    }

    @Test
    void aRefusedInsertIsNotTriedAgain() {
        Memory memory = openHoldingTheLease();
        StandIn.configure("insert", "off");
        put(memory, "a", "One").block();
        StandIn.takeRequests();

        put(memory, "b", "Two").block();

        assertThat(StandIn.takeRequests()).containsEntry("load", 2).doesNotContainKey("insert");
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void aPassingFailureDoesNotTurnInsertOff() {
        Memory memory = openHoldingTheLease();
        StandIn.fault("kind", "insert", "status", 500);
        put(memory, "a", "One").block();
        StandIn.takeRequests();

        put(memory, "b", "Two").block();

        assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 1, "insert", 2));
    }

    @Test
    void forgettingIsALoadForEachTable() {
        Memory memory = openHoldingTheLease();
        List<RecordId> ids = memory.remember(SCOPE, facts(20)).block().stream()
                .map(Written::id)
                .toList();
        StandIn.takeRequests();

        memory.forget(SCOPE, ids).block();

        assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 1, "load", 2));
    }

    @Test
    void aRecallIsOneQueryAndCitedEpisodesOneMore() {
        Memory memory = openHoldingTheLease();
        List<String> turns = memory.capture(
                        SCOPE, Flux.range(0, 11).map(i -> Turn.of("c", "t" + i, "Ana", "Pump " + i, Instant.EPOCH)))
                .map(turn -> turn.id().toString())
                .collectList()
                .block();
        memory.remember(SCOPE, Fact.of("Pumps leak").withSources(turns)).block();
        RecallQuery query = RecallQuery.of("pump", SCOPE);
        StandIn.takeRequests();

        for (Ranking ranking : Ranking.values()) {
            assertThat(memory.recall(query.withRanking(ranking)).block().records())
                    .hasSizeGreaterThan(10);
            assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 1));
        }
        assertThat(memory.recall(query.withEpisodes(Episodes.CITED)).block().records())
                .hasSize(13);
        assertThat(StandIn.takeRequests()).isEqualTo(Map.of("query", 2));
    }

    @Test
    void uploadsALargeFileInParts() {
        var wide = new TestEmbedder("wide", 4096);
        Memory memory = memory(builder(), wide);
        memory.ready().block();
        StandIn.configure("single_put_bytes", 1);
        StandIn.takeRequests();

        memory.remember(
                        SCOPE,
                        IntStream.range(0, 640).mapToObj(i -> Fact.of("f" + i)).toList())
                .block();

        assertThat(StandIn.takeRequests()).containsEntry("upload_create", 1).containsEntry("upload_put", 2);
        assertThat(ids(Table.MEMORY)).hasSize(640);
    }
}
