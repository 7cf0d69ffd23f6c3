package dev.hotmemory.store.internal;

import dev.hotmemory.backend.Answer;
import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Signal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.function.IntFunction;
import java.util.function.Predicate;
import java.util.function.Supplier;
import reactor.core.publisher.Mono;

/** The steps of a search, which the store takes straight through and a recall takes with stages between. */
public final class Searcher {
    private final Engine engine;

    public Searcher(Engine engine) {
        this.engine = engine;
    }

    /** The ranking that will be used: without an embedder, words are all there is. */
    public Ranking resolve(Ranking wanted) {
        if (engine.embeddings().isPresent()) {
            return wanted;
        }
        RefusedException.require(
                wanted == Ranking.HYBRID || wanted == Ranking.TEXT, "VECTOR and FUSED rankings need an embedder");
        return Ranking.TEXT;
    }

    /** The query as it is searched for, or a refusal if it is too long. */
    public static String checked(String query) {
        return Text.storable(Limits.requireBytes(query, Limits.TEXT_BYTES, "query"));
    }

    /** Empty if the resolved ranking needs no vector. */
    public Mono<float[]> embed(String query, Ranking ranking) {
        return ranking == Ranking.TEXT
                ? Mono.empty()
                : engine.embeddings().orElseThrow().ofQuery(query);
    }

    /**
     * Offers the whole search to the backend, and ranks its candidates here if it declines.
     *
     * @param explained whether results carry their signals, which only ranking here gives
     */
    public Mono<Answer> rank(Search search, boolean explained, Runnable onBackendAnswer) {
        return engine.call(backend -> (explained ? Mono.<Answer>empty() : backend.answer(search))
                        .<Supplier<Answer>>map(answer -> () -> answer)
                        .switchIfEmpty(Mono.defer(() -> backend.search(search).single())
                                .map(found -> () -> rankHere(search, found, explained)))
                        .doOnNext(answer -> onBackendAnswer.run()))
                .map(Supplier::get) // Ranking runs off the backend's threads.
                // What follows may wait minutes for a model, and must not keep the backend's indexes on the heap.
                .onTerminateDetach();
    }

    private static Answer rankHere(Search search, Found found, boolean explained) {
        List<Ranked> ranked = Ranker.rank(search, found);
        if (explained) {
            Map<RecordId, Map<Signal, Double>> signals = Ranker.explain(search, found);
            ranked = ranked.stream()
                    .map(result -> new Ranked(
                            result.candidate(),
                            result.score(),
                            signals.getOrDefault(result.candidate().id(), Map.of())))
                    .toList();
        }
        return new Answer(ranked, found.states());
    }

    /** The records of the results, in one read or none. One that was deleted meanwhile is missing. */
    public Mono<Map<RecordId, MemoryRecord>> fetch(List<Ranked> results) {
        Map<RecordId, MemoryRecord> records = new HashMap<>();
        Lookup lookup = Lookup.forReading();
        for (Ranked result : results) {
            Candidate candidate = result.candidate();
            if (candidate.record() == null) {
                lookup.revisions().add(candidate.id());
            } else {
                records.put(candidate.id(), candidate.record());
            }
        }
        if (lookup.revisions().isEmpty()) {
            return Mono.just(records);
        }
        return engine.read(lookup).map(snapshot -> {
            snapshot.records().forEach(record -> records.putIfAbsent(record.id(), record));
            return records;
        });
    }

    /** The best {@code limit} records of the selection. */
    public Mono<List<Hit>> search(Selection selection, String text, Ranking wanted, int limit) {
        return search(selection, text, wanted, limit, record -> true);
    }

    /** The same among those that meet a condition which no filter can state. It searches deeper until it has enough. */
    public Mono<List<Hit>> search(
            Selection selection, String text, Ranking wanted, int limit, Predicate<MemoryRecord> condition) {
        String query = checked(text);
        Ranking ranking = resolve(wanted);
        RefusedException.require(limit >= 0, "A limit cannot be negative");
        if (limit == 0) {
            return Mono.just(List.of());
        }
        return embed(query, ranking)
                .singleOptional()
                .flatMap(vector -> enough(
                        depth -> Ranker.search(selection, ranking, query, vector.orElse(null), depth, false, List.of()),
                        limit,
                        limit,
                        condition));
    }

    private Mono<List<Hit>> enough(
            IntFunction<Search> search, int depth, int limit, Predicate<MemoryRecord> condition) {
        return rank(search.apply(depth), false, () -> {})
                .flatMap(answer -> fetch(answer.ranked()).map(records -> hits(answer.ranked(), records)))
                .flatMap(hits -> {
                    List<Hit> kept = hits.stream()
                            .filter(hit -> condition.test(hit.record()))
                            .limit(limit)
                            .toList();
                    return kept.size() == limit || hits.size() < depth
                            ? Mono.just(kept)
                            : enough(search, Math.multiplyExact(4, depth), limit, condition);
                });
    }

    private static List<Hit> hits(List<Ranked> results, Map<RecordId, MemoryRecord> records) {
        List<Hit> hits = new ArrayList<>();
        for (Ranked result : results) {
            MemoryRecord record = records.get(result.candidate().id());
            double distance = result.candidate().distance();
            if (record != null) {
                hits.add(
                        new Hit(record, Double.isNaN(distance) ? OptionalDouble.empty() : OptionalDouble.of(distance)));
            }
        }
        return hits;
    }
}
