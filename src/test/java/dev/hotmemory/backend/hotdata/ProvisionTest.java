package dev.hotmemory.backend.hotdata;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.store.SearchQuery;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Ranking;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

class ProvisionTest extends HotdataFixture {
    private static void load(String table, String mode, String csv) {
        String path =
                "/v1/databases/" + StandIn.databaseIds(NAME).get(0) + "/schemas/public/tables/" + table + "/loads";
        StandIn.api("POST", path, Map.of("mode", mode, "data", csv));
    }

    private void assertRefused(HotdataBackend.Builder backend, String... words) {
        assertThatThrownBy(() -> open(backend))
                .isInstanceOf(RefusedException.class)
                .hasMessageContainingAll(words);
    }

    @ParameterizedTest(name = "at {0} {1} after {2}")
    @CsvSource({
        "load, hotmemory_lease, 0",
        "load, episode_v1, 0",
        "index_create, memory_v1, 0",
        "load, cue_v1, 1",
        "load, meta_v1, 0"
    })
    void anInterruptedProvisionResumes(String kind, String contains, int skip) {
        Memory memory = memory(builder(), embedder);
        StandIn.fault("kind", kind, "contains", contains, "skip", skip, "count", 1000, "status", 400);
        assertThatThrownBy(() -> memory.ready().block()).isInstanceOf(MemoryException.class);
        StandIn.clearFaults();

        put(memory, "k", "One").block();

        StandIn.assertPythonReads(NAME);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void racingProvisionsSettleOnOneDatabase(boolean oldApi) {
        StandIn.configure("old_api", oldApi);
        StandIn.fault("kind", "db_create", "action", "delay", "seconds", 0.2, "count", 3);

        Flux.range(0, 3)
                .map(i -> memory(builder(), embedder))
                .index()
                .flatMap(one -> put(one.getT2(), "k" + one.getT1(), "One"))
                .blockLast();

        assertThat(ids(Table.MEMORY)).hasSize(3);
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void findsTheExactNameOnALaterPageAndOpensItById() {
        put(open(), "k", "One").block();
        Stream.of("MEMORY", "memory-2", "my memory").forEach(name -> StandIn.create(name, Table.SHARED));
        String id = StandIn.databaseIds(NAME).get(0);
        StandIn.configure("page_size", 1);

        assertThat(history(open(), "k")).containsExactly("One");
        assertThat(history(open(StandIn.builder().id(id)), "k")).containsExactly("One");
    }

    @Test
    void aNameThatDiffersInCaseIsAnotherDatabase() {
        StandIn.create("MEMORY", Table.SHARED);
        open();
        StandIn.assertPythonReads(NAME);
    }

    @Test
    void neverDeletesOrChoosesAmongDatabasesThatAreNotItsOwnEmptyOnes() {
        open();
        StandIn.create(NAME, List.of(Table.MEMORY));

        assertRefused(builder(), "several databases");
        assertThat(StandIn.databaseIds(NAME)).hasSize(2);
    }

    @Test
    void writesNothingToADatabaseThatIsSomethingElse() {
        StandIn.create(NAME, List.of(Table.MEMORY));

        assertRefused(builder(), "episode_v1 is missing", "meta_v1 is missing");
        assertThat(StandIn.takeRequests()).doesNotContainKey("load");
    }

    @Test
    void saysWhatDiffers() {
        open().close().block();
        assertRefused(builder().sortedIndexes(), "memory_v1_created_at_sorted is missing");
        load("meta_v1", "replace", "id,schema_version,model,dimensions\nmeta,2,m,3\n");
        assertRefused(builder(), "schema version 2");
        load("cue_v1", "replace", "id,extra\na,b\n");
        load("hotmemory_state_v2", "replace", "id\na\n");
        assertRefused(
                builder(),
                "cue_v1 lacks the column cues_embedding",
                "extra column extra",
                "hotmemory_state_v2 has a newer format");
    }

    @Test
    void buildsTheOptionalIndexesAndSearchesPastThem() {
        StandIn.takeRequests();
        Memory memory = open(builder().sortedIndexes().vectorIndexes());
        assertThat(StandIn.takeRequests()).containsEntry("index_create", 7);

        put(memory, "k", "Later").block();

        assertThat(memory.store()
                        .search(SearchQuery.of("Later", SCOPE).withRanking(Ranking.VECTOR))
                        .count()
                        .block())
                .isEqualTo(1);
        var selection = new Selection(List.of(SCOPE), Filter.any(), Instant.EPOCH, null);
        Search search = Ranker.search(selection, Ranking.VECTOR, "q", new float[] {1}, 1, true, List.of());
        // The stand-in never uses a vector index; the service does for this form.
        assertThat(new SearchSql(search).answer(false)).doesNotContain("ORDER BY cosine_distance");
    }

    @Test
    void aReadOnlyOpenCreatesNothing() {
        assertRefused(builder().readOnly(), "no database of this name");
        StandIn.create(NAME, Table.SHARED);
        assertRefused(builder().readOnly(), "not provisioned");
    }

    @Test
    void pythonReadsWhatWasWrittenWithoutAnEmbedderBeforeAndAfterAModelIsAdopted() {
        Memory bare = memory(builder(), null);
        put(bare, "before", "One").block();
        StandIn.assertPythonReads(NAME);

        Memory embedding = open();
        put(embedding, "with", "Two").then(put(bare, "after", "Three")).block();

        StandIn.assertPythonReads(NAME);
        assertThat(embedding
                        .store()
                        .search(SearchQuery.of("One", SCOPE).withRanking(Ranking.VECTOR))
                        .toIterable())
                .map(hit -> hit.record().key())
                .containsExactly("with");
    }
}
