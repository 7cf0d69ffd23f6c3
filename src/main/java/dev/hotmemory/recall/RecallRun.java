package dev.hotmemory.recall;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Answer;
import dev.hotmemory.backend.Ranked;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.process.CallerThreads;
import dev.hotmemory.model.Reranker;
import dev.hotmemory.store.internal.ArmSettings;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Searcher;
import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Arms;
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
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;

/** One recall, stage by stage: embed, search, follow entities, rerank, score, fetch, read citations, render. */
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
    private volatile Arms arms = Arms.ALL;

    /** Null once the reranker has replaced the scores. */
    private @Nullable Ranking scoredBy;

    RecallRun(Engine engine, ZoneId zone, RecallQuery.Settings query, Stopwatch watch) {
        boolean negative = query.limit < 0
                || Stream.of(query.characters, query.tokens, query.chunks, query.evidence)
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
        return found.flatMap(this::followEntities)
                .flatMap(this::rerank)
                .map(this::score)
                .flatMap(this::fetch)
                .map(this::preferObservations)
                .flatMap(this::assemble);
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

        Function<Selection, Mono<List<Ranked>>> search = rows ->
                withoutPages(rows, ranking, vector, depth()).map(results -> stages.aboveArmFloors(results, ranking));
        Mono<List<Ranked>> all = search.apply(selection);
        return withinWindow()
                .map(rows -> all.zipWith(search.apply(rows), Stages::merge))
                .orElse(all);
    }

    private int depth() {
        return stages.reorder() ? Math.max(query.wanted(), STAGE_DEPTH) : query.wanted();
    }

    /** No filter can leave pages out, so where they have taken the places of facts, this searches deeper. */
    private Mono<List<Ranked>> withoutPages(Selection rows, Ranking ranking, float @Nullable [] vector, int asked) {
        return rank(
                        Ranker.search(rows, ranking, text, vector, asked, true, ArmSettings.keys(selection.scopes())),
                        engine.arms().assumed(selection.scopes()))
                .flatMap(answer -> {
                    List<Ranked> all = answer.ranked();
                    List<Ranked> others = all.stream()
                            .filter(result -> !result.candidate().id().isPage())
                            .toList();
                    int pages = all.size() - others.size();
                    if (pages == 0) {
                        return Mono.just(asked == depth() ? all : Stages.best(all, depth()));
                    }
                    boolean full = all.stream()
                                    .filter(result -> !Stages.isEpisode(result))
                                    .count()
                            >= asked;
                    return full && asked - pages < depth()
                            ? withoutPages(rows, ranking, vector, depth() + 4 * pages)
                            : Mono.just(Stages.best(others, depth()));
                });
    }

    /** Searches again if the scopes' settings, which come with the answer, show that the wrong arms ran. */
    private Mono<Answer> rank(Search search, Arms assumed) {
        return searcher.rank(
                        assumed.text() ? search : search.withoutWords(), query.explained, () -> watch.note("backend"))
                .flatMap(answer -> {
                    arms = engine.arms().learn(selection.scopes(), answer.states());
                    return arms.text() == assumed.text() || !search.comparesBoth()
                            ? Mono.just(answer)
                            : rank(search, arms);
                });
    }

    private Mono<List<Ranked>> followEntities(List<Ranked> found) {
        if (!query.graph || !arms.graph()) {
            return Mono.just(found);
        }
        return fetch(found).flatMap(results -> {
            watch.begin("graph");
            return new Graph(selection, query, results, records)
                    .expand(engine, stages)
                    .map(expanded -> stages.reorder() ? expanded : Stages.best(expanded, query.wanted()));
        });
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
        return fetch(Stages.best(found, depth())).flatMap(results -> {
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

    private List<Ranked> preferObservations(List<Ranked> results) {
        return query.prefersObservations
                ? Stages.best(SourceFacts.preferObservations(results, records), query.limit)
                : results;
    }

    private Mono<Recall> assemble(List<Ranked> results) {
        watch.begin("render");
        List<MemoryRecord> ranked = recordsOf(results);
        var block = new Block(requireNonNullElse(query.renderer, lines), query.budgets());
        Packing.order(results, scoredBy).forEach(position -> block.offer(ranked.get(position), position));
        Budget chunks = query.chunks;
        boolean cites = chunks != null || query.episodes == Episodes.CITED;
        if (!cites && query.evidence == null) {
            return Mono.just(finish(block, SourceFacts.NONE, List.of(), results));
        }
        watch.begin("citations");
        List<MemoryRecord> citing = chunks == null ? block.records() : ranked;
        return SourceFacts.read(engine, citing, records.values())
                .flatMap(sources -> Citations.read(engine, selection, cites ? sources.behind(citing) : List.of())
                        .map(citations -> {
                            watch.begin("render");
                            if (query.episodes == Episodes.CITED) {
                                citations.of(sources.behind(block.records())).forEach(block::offer);
                            }
                            return finish(
                                    block,
                                    sources,
                                    chunks == null ? List.of() : citations.chunks(sources.behind(ranked), chunks),
                                    results);
                        }));
    }

    private Recall finish(Block block, SourceFacts sources, List<Recall.Chunk> chunks, List<Ranked> results) {
        List<Recall.Evidence> evidence =
                query.evidence == null ? List.of() : sources.evidence(block.records(), query.evidence);
        List<Recall.Explanation> explanations = List.of();
        if (query.explained) {
            Set<RecordId> omitted = Set.copyOf(block.omitted());
            explanations = results.stream()
                    .filter(result -> !omitted.contains(result.candidate().id()))
                    .map(result -> new Recall.Explanation(
                            result.candidate().id(), result.score(), Collections.unmodifiableMap(result.signals())))
                    .toList();
        }
        return new Recall(block, evidence, chunks, explanations, missing, watch.finish());
    }

    /** Empty if the model fails or the deadline passes. */
    private <T> Mono<T> orWithout(Recall.Model model, Mono<T> call) {
        Duration left = query.deadline.minus(watch.elapsed());
        // Unlike timeout(), this sets no timer for a model that answers at once.
        Mono<T> tooLate = Mono.delay(left.isNegative() ? Duration.ZERO : left, engine.timers())
                .then(Mono.error(TimeoutException::new));
        return Mono.firstWithSignal(call, tooLate).onErrorResume(error -> {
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
