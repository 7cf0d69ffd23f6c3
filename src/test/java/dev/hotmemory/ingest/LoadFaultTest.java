package dev.hotmemory.ingest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.contract.DocumentFixture;
import dev.hotmemory.error.OutcomeUnknownException;
import dev.hotmemory.error.RefusedException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

/** A load that fails at each of its steps. */
class LoadFaultTest extends DocumentFixture {
    private static final String[] OLD = {"oak,elm", "tin", "fog", "gone"};
    private static final String[] NEW = {"new", "oak,elm", "tin,lead", "fog", "x", "y", "z", "last"};

    @TestFactory
    Stream<DynamicTest> theOldVersionStaysWholeWhenThisFails() {
        Mono<Void> fault = Mono.error(new RefusedException("injected"));
        Function<String, Runnable> nth = call -> () -> {
            var seen = new AtomicInteger(call.endsWith("2") ? -1 : 0);
            backend.before(method -> call.startsWith(method) && seen.incrementAndGet() > 0 ? fault : Mono.empty());
        };
        Map<String, Runnable> faults = Map.of(
                "the first read", nth.apply("read"),
                "the second read", nth.apply("read2"),
                "the search", nth.apply("search"),
                "the commit", nth.apply("commit"),
                "one extraction",
                        () -> extractor.answer(
                                call -> (call.text().contains("lead") ? fault : Mono.empty()).then(bullets(call))),
                "embedding a chunk",
                        () -> embedder.before(texts ->
                                texts.stream().anyMatch(text -> text.startsWith("- last")) ? fault : Mono.empty()),
                "embedding a fact", () -> embedder.before(texts -> texts.contains("lead") ? fault : Mono.empty()));
        return faults.entrySet().stream()
                .map(step -> DynamicTest.dynamicTest(step.getKey(), () -> {
                    load(OLD);
                    List<String> before = all(memory.archive().export(ALICE));
                    step.getValue().run();

                    assertRefused(memory.load(ALICE, document(NEW)), "injected");

                    backend.before(method -> Mono.empty());
                    embedder.before(texts -> Mono.empty());
                    extractBullets();
                    assertThat(all(memory.archive().export(ALICE))).isEqualTo(before);
                }));
    }

    @Test
    void aCancelStopsTheModelsAndFreesTheirPermits() {
        load(OLD);
        List<String> before = cited();
        forgetCalls();
        extractor.answer(extraction -> Mono.never());
        Disposable loading = memory.load(
                        ALICE,
                        document(IntStream.range(0, 20).mapToObj(i -> "n" + i).toArray(String[]::new)))
                .subscribe();
        await().until(() -> extractor.calls.size() == 8);

        loading.dispose();

        assertThat(cited()).isEqualTo(before);
        extractBullets();
        assertThat(load(NEW).facts()).hasSize(7);
    }

    /** The parts are those of a backend with no transactions: deletes, then rows, each table by itself, and the state never. */
    @TestFactory
    Stream<DynamicTest> aWriteThatLandedInPartConverges() {
        return Stream.of("E", "F", "EF", "EFe", "EFf", "EFef")
                .flatMap(landed -> Stream.of(NEW, new String[] {"fog"})
                        .map(retry -> DynamicTest.dynamicTest(landed + ", then " + retry.length + " chunks", () -> {
                            memory.erase(ALICE).block();
                            load(retry);
                            List<List<String>> undisturbed = List.of(cited(), episodeKeys());
                            memory.erase(ALICE).block();
                            load(OLD);
                            backend.landOnce(commit -> part(commit, landed));
                            StepVerifier.create(memory.load(ALICE, document(NEW)))
                                    .verifyError(OutcomeUnknownException.class);

                            if (retry.length == 1
                                    && landed.equals(
                                            "EFf")) { // Facts whose chunks never landed go with the retry alone.
                                load(NEW);
                            }
                            load(retry);

                            assertThat(List.of(cited(), episodeKeys())).isEqualTo(undisturbed);
                        })));
    }

    /** Capitals are the deletes and small letters the rows, of episodes and of facts. */
    private static Commit part(Commit commit, String landed) {
        List<Commit.KeyChange> keys = new ArrayList<>();
        for (Commit.KeyChange change : commit.keys()) {
            String table = change.key().storedKey().startsWith("doc-") ? "e" : "f";
            if (landed.contains(table)) {
                keys.add(change);
            } else if (change.deletes() && landed.contains(table.toUpperCase(Locale.ROOT))) {
                keys.add(new Commit.KeyChange(change.key(), change.expected(), true, List.of(), List.of()));
            }
        }
        return new Commit(List.of(), keys, List.of(), commit.basis());
    }
}
