package dev.hotmemory.recall;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.store.internal.Searcher;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Hit;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import java.time.ZoneId;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Runs recalls for {@code Memory}. Not API. */
public final class Recaller {
    /** Where Micrometer keeps the caller's observation in a Reactor context. Its constant needs another jar. */
    private static final String OBSERVATION = "micrometer.observation";

    private final Engine engine;
    private final ZoneId zone;
    private final ObservationRegistry observations;

    public Recaller(Engine engine, ZoneId zone, ObservationRegistry observations) {
        this.engine = engine;
        this.zone = zone;
        this.observations = observations;
    }

    public Mono<Recall> recall(RecallQuery query) {
        return Mono.deferContextual(context -> {
            var watch = new Stopwatch(
                    engine.meters().registry(),
                    observations,
                    context.<Observation>getOrEmpty(OBSERVATION).orElse(null));
            return Mono.defer(() -> new RecallRun(engine, zone, query.settings, watch).run())
                    .doOnError(watch::end)
                    .doOnCancel(() -> watch.end(null));
        });
    }

    public Mono<Profile> profile(List<Scope> scopes, String subject, int budget) {
        RefusedException.require(budget >= 0, "A budget cannot be negative");
        var selection = new Selection(scopes, Filter.knowledge().withSubject(subject), engine.now(), null);
        // A line holds the subject, a character and a break at the least, so one more than this cannot all fit.
        long most = budget / (Text.length(Text.oneLine(subject)) + 2L) + 2;
        Scan scan = Scan.of(selection.scopes(), Scan.Rows.LISTED, selection.filter(), selection.now())
                .withLimit(most);
        Mono<List<MemoryRecord>> records =
                engine.scan(scan).map(Row::record).collectSortedList(Comparator.comparing(MemoryRecord::kind));
        Mono<Map<Scope, Long>> counts = engine.count(selection.scopes())
                .collect(Collectors.toMap(
                        Count::scope,
                        count -> count.kind() == Kind.EPISODE ? 0L : count.listed(),
                        Long::sum,
                        TreeMap::new));
        return records.zipWith(counts, (found, perScope) -> {
            var block = new Block(new Lines(zone, false), List.of(Budget.characters(budget)));
            found.forEach(block::offer);
            return new Profile(
                    block.text(), block.records(), block.omitted().isEmpty(), Collections.unmodifiableMap(perScope));
        });
    }

    /** Leaves out observations and pages, as superseding one would correct no fact. */
    public Flux<Hit> candidates(List<Scope> scopes, Fact fact, int limit) {
        var selection = new Selection(scopes, Filter.knowledge(), engine.now(), null);
        Ranking ranking = engine.embeddings().isPresent() ? Ranking.VECTOR : Ranking.TEXT;
        return new Searcher(engine)
                .search(selection, fact.content(), ranking, limit, MemoryRecord::isStated)
                .flatMapIterable(hits -> hits);
    }
}
