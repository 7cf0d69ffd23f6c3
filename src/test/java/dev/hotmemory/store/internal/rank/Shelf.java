package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Bm25;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Signal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Records with chosen distances from the query, all of which are candidates. */
final class Shelf {
    private static final Scope SCOPE = Scope.of("s");
    private static final Instant START = Instant.parse("2023-05-08T10:00:00Z");

    private record Item(MemoryRecord record, double distance, double cueDistance) {}

    private final List<Item> items = new ArrayList<>();
    private Instant now = START;
    private Scope scope = SCOPE;
    private String conversation = "c";
    private long place;

    Shelf fact(String key, String content, double distance) {
        return fact(key, content, distance, List.of(), Double.NaN);
    }

    Shelf fact(String key, String content, double distance, List<String> cues, double cueDistance) {
        items.add(new Item(record(key, Kind.FACT, content, cues, Map.of(), ""), distance, cueDistance));
        return this;
    }

    Shelf turn(String key, String speaker, String text) {
        return turn(key, speaker, text, Double.NaN);
    }

    Shelf turn(String key, String speaker, String text, double distance) {
        Map<String, Object> payload = new Place(conversation, key, ++place).toPayload();
        items.add(new Item(
                record(key, Kind.EPISODE, speaker + ": " + text, List.of(), payload, speaker), distance, Double.NaN));
        return this;
    }

    Shelf after(Duration pause) {
        now = now.plus(pause);
        return this;
    }

    /** Later turns go on counting their places, but in this conversation. */
    Shelf in(String label, String otherConversation) {
        scope = Scope.of("s", label);
        conversation = otherConversation;
        return this;
    }

    List<Ranked> rank(Ranking ranking, String query) {
        Search search = search(ranking, query);
        return Ranker.rank(search, found(search));
    }

    List<String> keys(Ranking ranking, String query) {
        return rank(ranking, query).stream().map(r -> r.candidate().id().key()).toList();
    }

    Map<Signal, Double> signals(Ranking ranking, String query, String key) {
        Search search = search(ranking, query);
        return Ranker.explain(search, found(search)).entrySet().stream()
                .filter(entry -> entry.getKey().key().equals(key))
                .findFirst()
                .orElseThrow()
                .getValue();
    }

    private static Search search(Ranking ranking, String query) {
        var selection = new Selection(List.of(SCOPE), Filter.any(), START, null);
        return Ranker.search(selection, ranking, query, null, 100, false, List.of());
    }

    private Found found(Search search) {
        return new Found(pool(search, false), pool(search, true), List.of());
    }

    private Pool pool(Search search, boolean episodes) {
        List<Item> rows = items.stream()
                .filter(item -> item.record.isEpisode() == episodes)
                .toList();
        List<Terms> terms = rows.stream().map(item -> Terms.of(item.record)).toList();
        double meanWords = terms.stream().mapToInt(Terms::words).average().orElse(0);
        int[] rowsWith = search.terms().stream()
                .mapToInt(term -> (int) terms.stream()
                        .filter(row -> row.frequencies().containsKey(term))
                        .count())
                .toArray();
        List<Candidate> candidates = new ArrayList<>();
        for (int i = 0; i < rows.size(); i++) {
            int words = terms.get(i).words();
            int[] counts = terms.get(i).frequenciesOf(search.terms());
            double bm25 = IntStream.range(0, counts.length)
                    .mapToDouble(t -> Bm25.idf(rows.size(), rowsWith[t]) * Bm25.saturation(counts[t], words, meanWords))
                    .sum();
            Item item = rows.get(i);
            candidates.add(Candidate.of(item.record, item.distance, item.cueDistance, bm25, words, counts));
        }
        List<Double> distances =
                rows.stream().map(Item::distance).filter(d -> !d.isNaN()).toList();
        var spread = Pool.Spread.of(
                distances.size(),
                distances.stream().mapToDouble(d -> d).sum(),
                distances.stream().mapToDouble(d -> d * d).sum());
        return new Pool(candidates, rows.size(), meanWords, rowsWith, spread);
    }

    private MemoryRecord record(
            String key, Kind kind, String content, List<String> cues, Map<String, Object> payload, String actor) {
        Fact fact = Fact.of(content)
                .withKind(kind)
                .withCues(cues)
                .withPayload(payload)
                .withActor(actor)
                .withObservedAt(now);
        return Revisions.fresh(RecordId.of(scope, key, 1), fact, now);
    }
}
