package dev.hotmemory.lifecycle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.contract.DocumentFixture;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Ranking;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

class ArchiveTest extends DocumentFixture {
    private static final String HEADER =
            "{\"type\":\"header\",\"format\":\"hotmemory\",\"version\":1,\"model\":\"m\",\"dimensions\":1}";
    private static final String RECORD =
            "{\"type\":\"record\",\"id\":\"acme/k@1\",\"kind\":\"fact\",\"content\":\"secret\",\"created_at\":\"2026-03-01T00:00:00Z\"}";
    private static final String END = "{\"type\":\"end\",\"items\":1}";

    /** Written by version 1 of the format. Every later version has to import it. */
    private static List<String> firstExport() throws IOException {
        try (InputStream file = ArchiveTest.class.getResourceAsStream("/export-v1.jsonl")) {
            return new String(file.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .toList();
        }
    }

    @Test
    void theFirstFormatImportsIntoAnotherModelAndCarriesOn() throws IOException {
        assertThat(importLines(firstExport())).isEqualTo(new Imported(7, 0));

        assertThat(recall(RecallQuery.of("desk floor", ALICE)
                                .withRanking(Ranking.VECTOR)
                                .withAsOf(APRIL))
                        .records()
                        .get(0)
                        .content())
                .isEqualTo("Desk on floor 2");
        assertThat(store.get(BOB, "café/menu").block().payload()).isEqualTo(Map.of("price", 4.5));
        assertThat(memory.scopes().arms(BOB).block().graph()).isFalse();
        assertThat(load("tin").retired()).hasSize(1);
        assertThat(extractor.calls).isEmpty();
        assertThat(store.get(capture(turn("2", "Next")).get(0).id())
                        .block()
                        .place()
                        .orElseThrow()
                        .number())
                .isEqualTo(2);
        memory.extractPending(ALICE).block();
        assertThat(extractor.calls)
                .singleElement()
                .matches(call -> call.passages().size() == 2);
    }

    @TestFactory
    Stream<DynamicTest> aBadLineIsNamedWithItsCauseAndNeverQuoted() {
        String state = "{\"type\":\"state\",\"scope\":\"acme\",\"name\":\"%s\",\"value\":\"secret\"}";
        return Stream.of(
                        Map.entry("secret", "one JSON object"),
                        Map.entry(RECORD + " secret", "one JSON object"),
                        Map.entry(with("\"kind\":\"fact\""), "distinct names"),
                        Map.entry(with("\"secret\":1"), "does not define"),
                        Map.entry(RECORD.replace("secret", " "), "blank"),
                        Map.entry(RECORD.replace("secret", "x".repeat((1 << 20) + 1)), "1 MiB"),
                        Map.entry(RECORD.replace("k@1", "k@2"), "start at 1"),
                        Map.entry(RECORD.replace("k@1", " @1"), "blank name"),
                        Map.entry(RECORD.replace("k@1", "k\\u0000@1"), "NUL"),
                        Map.entry(RECORD.replace("acme/", "acme/" + "x".repeat(1024) + "/"), "1,024 bytes"),
                        Map.entry(RECORD.replace("acme/", "acmex/"), "outside the scope"),
                        Map.entry(RECORD.replace("fact", "secret"), "A kind is"),
                        Map.entry(RECORD.replace("2026-03-01T00:00:00Z", "01/03/2026"), "'created_at'"),
                        Map.entry(RECORD.replace("2026", "0000"), "years 1 to 9999"),
                        Map.entry(with("\"tags\":[null]"), "'tags'"),
                        Map.entry(with("\"payload\":{\"n\":NaN}"), "NaN"),
                        Map.entry(with("\"superseded_by\":\"other/k@2\""), "next of its key"),
                        Map.entry(
                                with(
                                        "\"valid_from\":\"2026-03-02T00:00:00Z\",\"valid_until\":\"2026-03-01T00:00:00Z\""),
                                "before it starts"),
                        Map.entry(with("\"vector\":\"AAAAAA==\""), "not zero"),
                        Map.entry(with("\"vector\":\"AAA=\""), "size"),
                        Map.entry(state.formatted("turns/chat"), "state's value"),
                        Map.entry(state.formatted("document/doc"), "state's value"),
                        Map.entry(state.formatted("chunks/0/doc"), "state's value"),
                        Map.entry(state.formatted("settings/arms"), "state's value"),
                        Map.entry(state.formatted("consolidated/x"), "state's value"),
                        Map.entry(state.formatted("erasures").replace("acme", ""), "scope's path"))
                .map(bad -> DynamicTest.dynamicTest(bad.getValue(), () -> {
                    assertThatThrownBy(() -> importLines(List.of(HEADER, bad.getKey(), END)))
                            .isInstanceOf(RefusedException.class)
                            .hasMessageContainingAll("Line 2 ", bad.getValue())
                            .hasMessageNotContaining("secret")
                            .hasNoCause();
                    assertThat(all(memory.archive().exportAll(Archive.Vectors.OMIT)))
                            .hasSize(2);
                }));
    }

    @Test
    void aFileThatIsCutShortOrOfALaterVersionIsRefused() {
        assertThatThrownBy(() -> importLines(List.of(HEADER.replace("\"version\":1", "\"version\":2"))))
                .hasMessageContaining("version 2");
        assertThatThrownBy(() -> importLines(List.of(RECORD))).hasMessageContaining("not the header");
        assertThatThrownBy(() -> importLines(List.of(HEADER, END))).hasMessageContaining("but 0 came");
        assertThatThrownBy(() -> importLines(List.of(HEADER, RECORD))).hasMessageContaining("cut short");

        assertThat(importLines(List.of("\uFEFF" + HEADER, "", RECORD + "\r", END, "")))
                .isEqualTo(new Imported(0, 1));
    }

    @Test
    void aLaterExportExtendsAnEarlierAndAContradictionIsRefused() {
        put("k", "one");
        capture(turn("1", "first"));
        List<String> earlier = all(memory.archive().export(ALICE));
        put("k", "two");
        capture(turn("2", "second"));
        List<String> later = all(memory.archive().export(ALICE));
        reopen();

        Stream.of(earlier, later, earlier).forEach(this::importLines);
        assertThat(all(memory.archive().export(ALICE))).containsExactlyInAnyOrderElementsOf(later);

        store.delete(ALICE, "k").block();
        put("k", "mine");
        assertThatThrownBy(() -> importLines(later)).hasMessageContainingAll("Line ", "different record");
        assertThat(get("k").content()).isEqualTo("mine");
    }

    @Test
    void noStateLandsUnlessEveryRecordHas() throws IOException {
        List<String> lines = firstExport();
        embedder.before(texts -> texts.contains("oak") ? Mono.error(new UnavailableException("down")) : Mono.empty());

        assertThatThrownBy(() -> importLines(lines)).isInstanceOf(UnavailableException.class);

        assertThat(all(memory.archive().export(ACME))).noneMatch(line -> line.contains("\"state\""));
    }

    @Test
    void linesAreTakenOnlyAsFastAsTheyAreStored() {
        reopen(builder ->
                builder.batching(batching -> batching.withMaxRecords(10).withQueue(100, 1 << 20)));
        Sinks.Empty<Void> release = Sinks.empty();
        backend.before(method -> method.equals("commit") ? release.asMono() : Mono.empty());
        var taken = new AtomicInteger();
        Flux<String> lines = Flux.range(0, 1000).map(i -> RECORD.replace("k@", "k" + taken.incrementAndGet() + "@"));

        CompletableFuture<Imported> importing = memory.archive()
                .importAll(lines.startWith(HEADER).concatWithValues(END.replace("1", "1000")))
                .toFuture();

        await().during(Duration.ofMillis(200)).until(() -> taken.get() > 0 && taken.get() < 100);
        release.tryEmitEmpty().orThrow();
        assertThat(importing.join().written()).isEqualTo(1000);
    }

    @Test
    void aDamagedExportIsRefusedOrLeavesAStoreThatWorks() throws IOException {
        var random = new Random(11);
        List<String> inserts = List.of(
                "", "\"", "{", "]", "\\", "-", "0", "99999999999999999999", "null", "/", "@", "\u0000", "\uD83D", "é");
        int refused = 0;
        for (int round = 0; round < 200; round++) {
            List<String> lines = new ArrayList<>(firstExport());
            int line = random.nextInt(lines.size());
            int at = random.nextInt(lines.get(line).length());
            lines.set(
                    line,
                    new StringBuilder(lines.get(line))
                            .replace(at, at + random.nextInt(3), inserts.get(random.nextInt(inserts.size())))
                            .toString());

            refused += memory.archive()
                    .importInto(ACME, Flux.fromIterable(lines))
                    .thenReturn(0)
                    .onErrorReturn(RefusedException.class, 1)
                    .block();

            memory.recall(ACME, "desk")
                    .then(memory.extractPending(ACME))
                    .then(memory.documents().delete(ALICE, "doc"))
                    .then(memory.erase(ACME))
                    .block();
        }
        assertThat(refused).isBetween(50, 199);
        assertThat(all(store.allNamespaces())).isEmpty();
    }

    private static String with(String field) {
        return RECORD.replace("}", "," + field + "}");
    }

    private Imported importLines(List<String> lines) {
        return memory.archive().importInto(ACME, Flux.fromIterable(lines)).block();
    }
}
