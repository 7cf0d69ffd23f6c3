package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Ranking;
import java.util.ArrayList;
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
        List<JsonNode> rows = answer.stream()
                .filter(row -> row.has("episode") && row.get("episode").booleanValue() == episodes)
                .toList();
        JsonNode statistics =
                rows.stream().filter(row -> row.has("size")).findAny().orElseGet(Requests::object);
        long size = statistics.path("size").longValue(rows.size());
        double meanWords = statistics.path("mean_words").doubleValue(0);
        int[] rowsWith = counts(statistics.path("rows_with"), search.terms());
        List<Candidate> candidates = new ArrayList<>();
        for (JsonNode row : rows) {
            if (row.has("record")) {
                int words = row.path("words").intValue(0);
                int[] frequencies = counts(row.path("frequencies"), search.terms());
                double textScore = 0;
                for (int i = 0; i < frequencies.length; i++) {
                    textScore += Bm25.idf(size, rowsWith[i]) * Bm25.saturation(frequencies[i], words, meanWords);
                }
                candidates.add(Candidate.of(
                        Rows.read(row.get("record")).record(),
                        row.path("distance").doubleValue(Double.NaN),
                        row.path("cue_distance").doubleValue(Double.NaN),
                        textScore,
                        words,
                        frequencies));
            }
        }
        var distance = new Pool.Spread(
                statistics.path("mean_distance").doubleValue(0),
                statistics.path("distance_deviation").doubleValue(0));
        return new Pool(candidates, size, meanWords, rowsWith, distance);
    }

    private static int[] counts(JsonNode byTerm, List<String> terms) {
        return terms.stream()
                .mapToInt(term -> byTerm.path(Text.storable(term)).intValue(0))
                .toArray();
    }
}
