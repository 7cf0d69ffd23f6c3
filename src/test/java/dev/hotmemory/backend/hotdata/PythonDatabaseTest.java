package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.Memory;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.store.Store;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;

/** On a database that the Python library wrote. */
class PythonDatabaseTest extends HotdataFixture {
    private static final String DATABASE = "python-database";

    private final JsonNode expected = Json.MAPPER.readTree(Path.of("src/test/standin/python-database/expected.json"));
    private final AtomicInteger embedded = new AtomicInteger();
    private final Embedder sha256 = new Embedder() {
        @Override
        public String model() {
            return "sha256-8";
        }

        @Override
        public int dimensions() {
            return 8;
        }

        @Override
        public Mono<List<float[]>> embed(List<String> texts) {
            embedded.addAndGet(texts.size());
            return Mono.just(texts.stream().map(PythonDatabaseTest::vector).toList());
        }
    };

    private static float[] vector(String text) {
        byte[] hash = HexFormat.of().parseHex(Text.sha256(text));
        float[] vector = new float[8];
        IntStream.range(0, 8).forEach(i -> vector[i] = (float) ((Byte.toUnsignedInt(hash[i]) - 127.5) / 127.5));
        return vector;
    }

    @BeforeEach
    void load() {
        assertThat(StandIn.python("load", StandIn.url())).isEmpty();
        StandIn.takeRequests();
    }

    private Memory reader() {
        return memory(StandIn.builder().name(DATABASE).readOnly(), sha256);
    }

    private static Scope scope(JsonNode labels) {
        return Scope.of(labels.valueStream().map(JsonNode::asString).toList());
    }

    @Test
    void readsEveryFieldOfEveryRecord() {
        Store store = reader().store();
        assertThat(expected.path("records")).isNotEmpty();
        for (JsonNode python : expected.path("records")) {
            MemoryRecord record = store.get(
                            RecordId.parse(python.path("id").asString()).orElseThrow())
                    .block();
            Iterator<?> cells = Rows.of(record, new float[0]).iterator();
            for (String column : Table.MEMORY.columnNames().subList(0, 20)) {
                Object cell = cells.next();
                JsonNode field = python.path(column);
                Object value = switch (column) {
                    case "namespace" -> scope(field).path();
                    case "payload" -> Json.write(Json.read(field.toString()));
                    case "revision" -> field.asLong();
                    default ->
                        cell instanceof Instant
                                ? Instant.parse(field.asString())
                                : Json.MAPPER.treeToValue(field, Object.class);
                };
                assertThat(cell).as(column).isEqualTo(value);
            }
        }
    }

    @Test
    void findsWhatPythonFound() {
        Store store = reader().store();
        assertThat(expected.path("vector_searches")).isNotEmpty();
        for (JsonNode search : expected.path("vector_searches")) {
            Scope[] scopes = search.path("scopes")
                    .valueStream()
                    .map(PythonDatabaseTest::scope)
                    .toArray(Scope[]::new);
            List<Hit> hits = store.search(SearchQuery.of(search.path("query").asString(), scopes)
                            .withLimit(search.path("k").asInt())
                            .withRanking(Ranking.VECTOR))
                    .collectList()
                    .block();

            assertThat(hits).zipSatisfy(search.path("hits"), (hit, python) -> {
                assertThat(hit.record().id()).hasToString(python.path("id").asString());
                assertThat(hit.distance().orElseThrow())
                        .isCloseTo(python.path("distance").asDouble(), within(1e-5));
            });
        }
    }

    @Test
    void aReaderWritesNothingAndCallsNoModelForAWrite() {
        Memory reader = reader();

        assertThatThrownBy(() -> put(reader, "k", "One").block()).isInstanceOf(RefusedException.class);
        assertThat(embedded).hasValue(0);
        assertThat(reader.recall(Scope.of("acme"), "depot").block().records()).isNotEmpty();
        assertThat(StandIn.takeRequests()).containsOnlyKeys("db_list", "db_get", "info_schema", "index_list", "query");
    }

    @Test
    void pythonStillReadsItAfterOurWrites() {
        Memory memory = memory(StandIn.builder().name(DATABASE), sha256);
        Scope oneil = Scope.of("acme", "o'neil");

        Written twin = memory.remember(oneil, Fact.of("we ship by  BARGE.").withSubject("shipping"))
                .block();
        memory.supersede(oneil, "carrier", cued("We ship by air.")).block();
        memory.capture(oneil, Mono.just(Turn.of("c", "t", "Ana", "Hello", Instant.EPOCH)))
                .blockLast();
        memory.store()
                .delete(oneil, "depot-62733f7516e1be4d")
                .then(memory.store().sweep().then())
                .block();

        assertThat(twin.id().key()).isEqualTo("carrier");
        StandIn.assertPythonReads(DATABASE);
    }
}
