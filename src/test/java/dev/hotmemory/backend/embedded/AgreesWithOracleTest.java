package dev.hotmemory.backend.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Found;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Search;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.backend.Terms;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every kind of read, against an oracle, while rows move between the tail, the table and the cache. */
@Timeout(60)
class AgreesWithOracleTest {
    private static final Opening OPENING = new Opening(null, new SimpleMeterRegistry());

    private EmbeddedBackend backend;
    private RandomWrites writes;
    private Oracle oracle;

    @AfterEach
    void close() {
        backend.close().block();
    }

    @ParameterizedTest(name = "on file: {0}, cache of {1} bytes, {2} keys a scope")
    @CsvSource({"true, 100000000, 40, 40", "false, 100000000, 40, 25", "true, 150000, 40, 25", "true, 0, 1500, 3"})
    void everyReadAgrees(boolean onFile, long cacheBytes, int keys, int rounds, @TempDir Path folder) {
        var builder = EmbeddedBackend.builder().cacheBytes(cacheBytes);
        backend = (onFile ? builder.file(folder.resolve("memory.db")) : builder).build();
        backend.open(OPENING).block();
        writes = new RandomWrites(cacheBytes + keys, keys);
        oracle = writes.oracle;
        for (int round = 1; round <= rounds; round++) {
            assertThat(backend.commit(writes.next(3 * keys)).block()).isEqualTo(new Committed.Applied(0));
            if (round % 5 == 2) {
                backend.compact().block();
            } else if (round % 11 == 0) {
                Scope scope = writes.pick(RandomWrites.SCOPES);
                long revisions = oracle.records()
                        .filter(record -> scope.covers(record.scope()))
                        .count();
                assertThat(backend.commit(writes.erase(scope)).block()).isEqualTo(new Committed.Applied(revisions));
            } else if (round % 19 == 0 && onFile) {
                backend.close().then(backend.open(OPENING)).block();
            }
            checkLookups();
            checkScans();
            checkCounts();
            for (Ranking ranking : List.of(Ranking.VECTOR, Ranking.FUSED, Ranking.TEXT)) {
                checkSearch(ranking, writes.scopes());
                checkSearch(ranking, List.of(Scope.of("a")));
            }
        }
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

    private void checkSearch(Ranking ranking, List<Scope> scopes) {
        var selection = new Selection(scopes, writes.filter(), writes.time(), writes.sometimes(writes.time()));
        String text = writes.text();
        float[] vector = ranking == Ranking.TEXT ? null : writes.vector();
        int seeds = ranking == Ranking.TEXT ? 3 : 0;
        var search = new Search(
                selection, ranking, text, Terms.ofQuery(text, ranking), vector, 6, true, 6, seeds, seeds, List.of());
        Found found = backend.search(search).block();
        checkPool(found.knowledge(), oracle.selected(selection, false), search);
        checkPool(found.episodes(), oracle.selected(selection, true), search);
    }

    private static void checkPool(Pool pool, List<Row> selected, Search search) {
        List<Candidate> scored = Oracle.scored(selected, search);
        assertThat(pool.size()).isEqualTo(selected.size());
        assertThat(pool.documentFrequencies()).isEqualTo(Oracle.rowsWithTerm(selected, search));
        assertThat(pool.candidates())
                .map(Candidate::id)
                .containsExactlyInAnyOrderElementsOf(Oracle.candidates(scored, search));
        for (Candidate found : pool.candidates()) {
            Candidate expected = scored.stream()
                    .filter(row -> row.id().equals(found.id()))
                    .findAny()
                    .orElseThrow();
            assertThat(found.record()).isEqualTo(expected.record());
            assertThat(found.termFrequencies()).isEqualTo(expected.termFrequencies());
            assertThat(List.of(found.distance(), found.textScore()))
                    .isEqualTo(List.of(expected.distance(), expected.textScore()));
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
