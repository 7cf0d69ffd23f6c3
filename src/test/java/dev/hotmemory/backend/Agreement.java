package dev.hotmemory.backend;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.store.internal.rank.Ranker;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Gives an open backend seeded writes, and checks every kind of read against an {@link Oracle}. Vectors have 10 dimensions. */
public final class Agreement {
    private final Backend backend;
    private final RandomWrites writes;
    private final Oracle oracle;

    public Agreement(Backend backend, long seed, int keysPerScope) {
        this.backend = backend;
        this.writes = new RandomWrites(seed, keysPerScope);
        this.oracle = writes.oracle;
    }

    /** Creates, revises or deletes up to this many keys in one commit. */
    public void write(int keys) {
        assertThat(backend.commit(writes.next(keys)).block()).isEqualTo(new Committed.Applied(0));
    }

    public void eraseAScope() {
        Scope scope = writes.pick(RandomWrites.SCOPES);
        long revisions =
                oracle.records().filter(record -> scope.covers(record.scope())).count();
        assertThat(backend.commit(writes.erase(scope)).block()).isEqualTo(new Committed.Applied(revisions));
    }

    public void check() {
        check(Map.of(Ranking.VECTOR, 6, Ranking.FUSED, 6, Ranking.TEXT, 6));
    }

    /** Searches with these rankings, each to its depth. */
    public void check(Map<Ranking, Integer> depths) {
        checkLookups();
        checkScans();
        checkCounts();
        new TreeMap<>(depths).forEach((ranking, depth) -> {
            checkSearch(ranking, depth, writes.scopes());
            checkSearch(ranking, depth, List.of(Scope.of("a")));
        });
    }

    /** Checks that the backend's own ranking is the one that the store gives its candidates. */
    public void checkAnswer(Ranking ranking, boolean apart) {
        var selection = new Selection(writes.scopes(), writes.filter(), writes.time(), writes.sometimes(writes.time()));
        Search search = Ranker.search(selection, ranking, writes.text(), writes.vector(), 5, apart, List.of());
        Function<Ranked, String> shown = ranked -> ranked.candidate().id() + " " + ranked.score();
        assertThat(backend.answer(search).block().ranked())
                .map(shown)
                .isEqualTo(Ranker.rank(search, backend.search(search).block()).stream()
                        .map(shown)
                        .toList());
    }

    private void checkLookups() {
        RecordKey key = writes.key();
        Predicate<MemoryRecord> ofKey = record -> RecordKey.of(record.id()).equals(key);
        checkLookup(lookup -> lookup.heads().add(key), ofKey.and(MemoryRecord::isCurrent));
        checkLookup(lookup -> lookup.histories().add(key), ofKey);
        checkLookup(
                lookup -> lookup.revisions().add(key.at(2)),
                record -> record.id().equals(key.at(2)));
        checkLookup(
                lookup -> lookup.cited().add(key),
                record -> record.isCurrent()
                        && record.sources().contains(key.at(1).toString()));
        var twin = new Fingerprint(key.scope(), "ana", "tea");
        checkLookup(
                lookup -> lookup.twins().add(twin),
                record -> !record.isEpisode() && Fingerprint.of(record).equals(twin));
        checkLookup(
                lookup -> lookup.turns().add(new Lookup.Turns(key.scope(), "c2", -1, 4)),
                record -> record.isCurrent()
                        && record.scope().equals(key.scope())
                        && record.place()
                                .filter(place -> place.conversation().equals("c2") && place.number() <= 4)
                                .isPresent());
        var tagged = new Lookup.Tagged(writes.scopes(), "y", writes.time(), 7);
        List<MemoryRecord> newest = listed(tagged.scopes(), Filter.any().withTags("y"), tagged.now())
                .limit(7)
                .toList();
        checkLookup(lookup -> lookup.tagged().add(tagged), newest::contains);
    }

    private void checkLookup(Consumer<Lookup> fill, Predicate<MemoryRecord> wanted) {
        Lookup lookup = Lookup.forCommit();
        fill.accept(lookup);
        List<Row> rows = backend.read(lookup).block().rows();
        assertThat(rows)
                .map(Row::record)
                .containsExactlyInAnyOrderElementsOf(
                        oracle.records().filter(wanted).toList());
        for (Row row : rows) {
            Row expected = oracle.keys.get(row.key()).get((int) row.record().revision() - 1);
            assertThat(row.vector()).isEqualTo(expected.vector());
            assertThat(row.cueVector()).isEqualTo(expected.cueVector());
        }
    }

    private void checkScans() {
        List<Scope> scopes = writes.pick(List.of(writes.scopes(), writes.scopes(), List.of()));
        Filter filter = writes.filter();
        Instant now = writes.time();
        assertThat(scan(Scan.of(scopes, Scan.Rows.LISTED, filter, now)))
                .isEqualTo(listed(scopes, filter, now).toList());
        assertThat(scan(Scan.of(scopes, Scan.Rows.LISTED, filter, now).withLimit(300)))
                .isEqualTo(listed(scopes, filter, now).limit(300).toList());
        assertThat(scan(Scan.of(scopes, Scan.Rows.CURRENT, filter, now).withForgetBefore(now)).stream()
                        .map(MemoryRecord::id)
                        .sorted())
                .isEqualTo(under(scopes, oracle.records())
                        .filter(record ->
                                record.isCurrent() && filter.matches(record) && record.isLapsed(now.minusSeconds(1)))
                        .map(MemoryRecord::id)
                        .sorted()
                        .toList());
        List<MemoryRecord> every = scan(Scan.of(scopes, Scan.Rows.EVERY, Filter.any(), now));
        assertThat(every).hasSize((int) under(scopes, oracle.records()).count());
        assertThat(every)
                .isEqualTo(every.stream()
                        .map(record -> RecordKey.of(record.id()))
                        .distinct()
                        .flatMap(key -> oracle.keys.get(key).stream().map(Row::record))
                        .toList());
    }

    private void checkCounts() {
        List<Scope> scopes = writes.pick(List.of(writes.scopes(), List.of()));
        Instant now = writes.time();
        List<Count> expected = under(scopes, oracle.records())
                .collect(Collectors.groupingBy(record -> List.of(record.scope(), record.kind())))
                .values()
                .stream()
                .map(group -> new Count(
                        group.get(0).scope(),
                        group.get(0).kind(),
                        group.stream().filter(record -> record.isListed(now)).count(),
                        Collections.min(group, MemoryRecord.NEWEST_FIRST).createdAt()))
                .toList();
        assertThat(backend.count(scopes, now).collectList().block()).containsExactlyInAnyOrderElementsOf(expected);
    }

    private void checkSearch(Ranking ranking, int depth, List<Scope> scopes) {
        var selection = new Selection(scopes, writes.filter(), writes.time(), writes.sometimes(writes.time()));
        String text = writes.text();
        float[] vector = ranking == Ranking.TEXT ? null : writes.vector();
        int seeds = ranking == Ranking.TEXT ? 3 : 0;
        var search = new Search(
                selection,
                ranking,
                text,
                Terms.ofQuery(text, ranking),
                vector,
                6,
                true,
                depth,
                seeds,
                seeds,
                List.of());
        Found found = backend.search(search).block();
        checkPool(found.knowledge(), oracle.selected(selection, false), search);
        checkPool(found.episodes(), oracle.selected(selection, true), search);
    }

    private static void checkPool(Pool pool, List<Row> selected, Search search) {
        List<Candidate> scored = Oracle.scored(selected, search);
        if (search.ranking() == Ranking.TEXT && !selected.isEmpty()) {
            assertThat(pool.size()).isEqualTo(selected.size());
            assertThat(pool.documentFrequencies()).isEqualTo(Oracle.rowsWithTerm(selected, search));
        }
        assertThat(pool.candidates())
                .map(Candidate::id)
                .containsExactlyInAnyOrderElementsOf(Oracle.candidates(scored, search));
        for (Candidate found : pool.candidates()) {
            Candidate expected = scored.stream()
                    .filter(row -> row.id().equals(found.id()))
                    .findAny()
                    .orElseThrow();
            assertThat(found.record()).isIn(expected.record(), null);
            assertThat(found.termFrequencies()).isEqualTo(expected.termFrequencies());
            assertThat(found.distance()).isCloseTo(expected.distance(), within(1e-6));
            assertThat(found.textScore()).isCloseTo(expected.textScore(), within(1e-6));
        }
    }

    private List<MemoryRecord> scan(Scan scan) {
        return backend.scan(scan).map(Row::record).collectList().block();
    }

    private Stream<MemoryRecord> listed(List<Scope> scopes, Filter filter, Instant now) {
        return under(scopes, oracle.records())
                .filter(record -> record.isListed(now) && filter.matches(record))
                .sorted(MemoryRecord.NEWEST_FIRST);
    }

    private static Stream<MemoryRecord> under(List<Scope> scopes, Stream<MemoryRecord> records) {
        return records.filter(
                record -> scopes.isEmpty() || scopes.stream().anyMatch(scope -> scope.covers(record.scope())));
    }
}
