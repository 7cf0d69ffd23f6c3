package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Ranking;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds candidates, with their records and their pools' statistics, in one round trip. */
final class Searches {
    private final Database database;

    Searches(Database database) {
        this.database = database;
    }

    Mono<Found> search(Search search) {
        String function = search.ranking() == Ranking.VECTOR ? "search_nearest" : "search_candidates";
        return Mono.fromSupplier(() -> request(search).toString())
                .flatMap(request -> database.call(connection -> PgVectors.bind(
                        database.statement(connection, function + "($1::jsonb, $2)")
                                .bind(0, request),
                        1,
                        Collections.singletonList(search.vector()))))
                .map(answer -> new Found(pool(search, answer, false), pool(search, answer, true), Rows.states(answer)));
    }

    private static ObjectNode request(Search search) {
        Selection selection = search.selection();
        ObjectNode request = Requests.object()
                .put("at", Requests.time(selection.now()))
                .put("as_of", Requests.time(selection.asOf()))
                .put("depth", search.depth())
                .put("seeds", search.seeds())
                .put("radius", search.radius())
                .put("k1", Bm25.K1)
                .put("b", Bm25.B)
                .set("filter", Requests.filter(selection.filter()));
        Requests.list(request, "scopes", selection.scopes(), Requests::scope);
        Requests.list(request, "terms", search.terms(), term -> request.stringNode(Text.storable(term)));
        Requests.list(request, "states", search.states(), Requests::key);
        return request;
    }

    private static Pool pool(Search search, List<JsonNode> answer, boolean episodes) {
        int terms = search.terms().size();
        List<Candidate> candidates = answer.stream()
                .filter(row -> row.has("record") && row.get("episode").booleanValue() == episodes)
                .map(row -> Candidate.of(
                        Rows.read(row.get("record")).record(),
                        row.path("distance").doubleValue(Double.NaN),
                        row.path("cue_distance").doubleValue(Double.NaN),
                        row.path("text_score").doubleValue(0),
                        row.path("words").intValue(0),
                        counts(row.path("frequencies"), terms)))
                .toList();
        JsonNode statistics = answer.stream()
                .filter(row -> row.has("size") && row.get("episode").booleanValue() == episodes)
                .findAny()
                .orElseGet(Requests::object);
        return new Pool(
                candidates,
                statistics.path("size").longValue(candidates.size()),
                statistics.path("mean_words").doubleValue(0),
                counts(statistics.path("rows_with"), terms),
                new Pool.Spread(
                        statistics.path("mean_distance").doubleValue(0),
                        statistics.path("distance_deviation").doubleValue(0)),
                Pool.Spread.NONE);
    }

    /** One number for each term; a missing array stands for zeros. */
    private static int[] counts(JsonNode array, int terms) {
        int[] counts = new int[terms];
        Arrays.setAll(counts, i -> array.path(i).intValue(0));
        return counts;
    }
}
