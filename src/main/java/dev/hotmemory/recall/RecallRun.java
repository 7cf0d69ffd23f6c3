package dev.hotmemory.recall;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.model.Reranker;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Searcher;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.store.internal.support.CallerThreads;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.TimeField;
import dev.hotmemory.value.TimeRange;
import java.time.Duration;
import java.time.ZoneId;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One recall, stage by stage: embed, search, rerank, score, fetch, read citations, render. */
final class RecallRun {
    /** How many results of each pool the stages get to reorder. */
    private static final int STAGE_DEPTH = 100;

    private final Engine engine;
    private final Searcher searcher;
    private final RecallQuery.Settings query;
    private final Stopwatch watch;
    private final Lines lines;
    private final String text;
    private final Selection selection;
    private final Stages stages;
    private final Set<Recall.Model> missing = EnumSet.noneOf(Recall.Model.class);
    private final Map<RecordId, MemoryRecord> records = new HashMap<>();
    /** Null once the reranker has replaced the scores. */
    private @Nullable Ranking scoredBy;

    RecallRun(Engine engine, ZoneId zone, RecallQuery.Settings query, Stopwatch watch) {
        boolean negative = query.limit < 0
                || Stream.of(query.characters, query.tokens, query.chunks)
                        .anyMatch(budget -> budget != null && budget.size() < 0);
        RefusedException.require(
                !negative && !query.deadline.isNegative(), "A limit, a budget or a deadline cannot be negative");
        this.engine = engine;
        this.searcher = new Searcher(engine);
        this.query = query;
        this.watch = watch;
        this.lines = new Lines(zone, query.sources);
        this.text = Searcher.checked(query.text);
        this.selection = new Selection(query.scopes, searchedKinds(query), engine.now(), query.asOf);
        this.stages = new Stages(query, selection.now());
    }

    Mono<Recall> run() {
        Ranking ranking = searcher.resolve(query.ranking);
        Mono<List<Ranked>> found = query.limit == 0
                ? Mono.just(List.of())
                : embed(ranking)
                        .singleOptional()
                        .flatMap(vector -> search(vector.isPresent() ? ranking : Ranking.TEXT, vector.orElse(null)));
        return found.flatMap(this::rerank).map(this::score).flatMap(this::fetch).flatMap(this::assemble);
    }

    private static Filter searchedKinds(RecallQuery.Settings query) {
        return query.episodes == Episodes.SEARCH
                ? query.filter
                : query.filter.withKinds(query.filter.kinds().stream()
                        .filter(kind -> kind != Kind.EPISODE)
                        .toArray(Kind[]::new));
    }

    private Mono<float[]> embed(Ranking ranking) {
        if (ranking == Ranking.TEXT) {
            return Mono.empty();
        }
        watch.begin("embed");
        return orWithout(Recall.Model.EMBEDDER, searcher.embed(text, ranking));
    }

    private Mono<List<Ranked>> search(Ranking ranking, float @Nullable [] vector) {
        watch.begin("search");
        scoredBy = ranking;
        int depth = stages.reorder() ? Math.max(query.limit, STAGE_DEPTH) : query.limit;
        Function<Selection, Mono<List<Ranked>>> search = rows -> searcher.rank(
                        Ranker.search(rows, ranking, text, vector, depth, true, List.of()),
                        query.explained,
                        () -> watch.note("backend"))
                .map(answer -> stages.aboveArmFloors(answer.ranked(), ranking));
        Mono<List<Ranked>> all = search.apply(selection);
        return withinWindow()
                .map(rows -> all.zipWith(search.apply(rows), Stages::merge))
                .orElse(all);
    }

    /** The rows that began in the time window, and within any range that the caller's own filter sets. */
    private Optional<Selection> withinWindow() {
        TimeRange own = selection.filter().ranges().get(TimeField.VALID_FROM);
        return Optional.ofNullable(query.window)
                .map(window -> own == null ? window : window.intersect(own))
                .map(range -> new Selection(
                        selection.scopes(),
                        selection.filter().withRange(TimeField.VALID_FROM, range),
                        selection.now(),
                        selection.asOf()));
    }

    private Mono<List<Ranked>> rerank(List<Ranked> found) {
        Reranker reranker = query.reranker;
        if (reranker == null || found.isEmpty()) {
            return Mono.just(found);
        }
        return fetch(Stages.best(found, Math.max(query.limit, STAGE_DEPTH))).flatMap(results -> {
            watch.begin("rerank");
            List<String> texts = recordsOf(results).stream().map(lines::render).toList();
            Mono<List<Ranked>> reranked = engine.meters()
                    .model(
                            "rerank",
                            () -> Mono.defer(() -> reranker.score(text, texts))
                                    .subscribeOn(CallerThreads.SCHEDULER)
                                    .single()
                                    .map(scores -> stages.rerank(results, scores)));
            return orWithout(Recall.Model.RERANKER, reranked)
                    .doOnNext(scored -> scoredBy = null)
                    .defaultIfEmpty(results)
                    .publishOn(CallerThreads.SCHEDULER);
        });
    }

    private List<Ranked> score(List<Ranked> results) {
        if (!stages.reorder()) {
            return results;
        }
        watch.begin("score");
        return stages.finish(results, scoredBy);
    }

    /** Reads the records that are not at hand yet, and drops results that were deleted since the search. */
    private Mono<List<Ranked>> fetch(List<Ranked> results) {
        List<Ranked> wanted = results.stream()
                .filter(result -> !records.containsKey(result.candidate().id()))
                .toList();
        if (wanted.stream().anyMatch(result -> result.candidate().record() == null)) {
            watch.begin("fetch");
        }
        return searcher.fetch(wanted).map(fetched -> {
            records.putAll(fetched);
            return results.stream()
                    .filter(result -> records.containsKey(result.candidate().id()))
                    .toList();
        });
    }

    private Mono<Recall> assemble(List<Ranked> results) {
        watch.begin("render");
        List<MemoryRecord> ranked = recordsOf(results);
        var block = new Block(requireNonNullElse(query.renderer, lines), query.budgets());
        ranked.forEach(block::offer);
        Budget chunks = query.chunks;
        if (chunks == null && query.episodes != Episodes.CITED) {
            return Mono.just(finish(block, List.of(), results));
        }
        watch.begin("citations");
        return Citations.read(engine, selection, chunks == null ? block.records() : ranked)
                .map(citations -> {
                    watch.begin("render");
                    if (query.episodes == Episodes.CITED) {
                        citations.of(block.records()).forEach(block::offer);
                    }
                    return finish(block, chunks == null ? List.of() : citations.chunks(ranked, chunks), results);
                });
    }

    private Recall finish(Block block, List<Recall.Chunk> chunks, List<Ranked> results) {
        List<Recall.Explanation> explanations = List.of();
        if (query.explained) {
            Set<RecordId> omitted = Set.copyOf(block.omitted());
            explanations = results.stream()
                    .filter(result -> !omitted.contains(result.candidate().id()))
                    .map(result -> new Recall.Explanation(
                            result.candidate().id(), result.score(), Collections.unmodifiableMap(result.signals())))
                    .toList();
        }
        return new Recall(block, chunks, explanations, missing, watch.finish());
    }

    /** Empty if the model fails or the deadline passes. */
    private <T> Mono<T> orWithout(Recall.Model model, Mono<T> call) {
        Duration left = query.deadline.minus(watch.elapsed());
        return call.timeout(left.isNegative() ? Duration.ZERO : left, engine.scheduler())
                .onErrorResume(error -> {
                    missing.add(model);
                    engine.meters().absorbed("recall_" + model.name().toLowerCase(Locale.ROOT), error);
                    return Mono.empty();
                });
    }

    private List<MemoryRecord> recordsOf(List<Ranked> results) {
        return results.stream()
                .map(result -> requireNonNull(records.get(result.candidate().id())))
                .toList();
    }
}
