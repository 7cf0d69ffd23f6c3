package dev.hotmemory.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import java.io.IOException;
import java.time.Duration;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import reactor.core.Disposable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;
import reactor.core.scheduler.Schedulers;
import reactor.test.StepVerifier;

@Timeout(30)
class BatchingEmbedderTest {
    private final List<List<String>> requests = new CopyOnWriteArrayList<>();
    private final Sinks.Empty<Void> gate = Sinks.empty();
    private final AtomicInteger cancelled = new AtomicInteger();
    private final BatchingEmbedder embedder = BatchingEmbedder.of("length", 1, texts -> {
        requests.add(texts);
        return gate.asMono().doOnCancel(cancelled::incrementAndGet).then(Mono.fromSupplier(() -> {
            RefusedException.require(texts.stream().noneMatch(t -> t.startsWith("bad") || t.length() > 600), "No");
            return texts.stream().map(text -> new float[] {text.length()}).toList();
        }));
    });

    @Test
    void concurrentQueriesShareRequestsAndEachGetsItsOwnVector() {
        List<CompletableFuture<float[]>> answers = IntStream.rangeClosed(1, 500)
                .mapToObj(i -> embedder.embedQuery("x".repeat(i)).toFuture())
                .toList();
        open();

        assertThat(answers.stream().map(answer -> (int) answer.join()[0]))
                .containsExactlyElementsOf(IntStream.rangeClosed(1, 500).boxed().toList());
        assertThat(requests).extracting(List::size).containsExactlyInAnyOrder(1, 1, 1, 1, 256, 240);
    }

    @Test
    void aRefusedQueryFailsAlone() {
        List<CompletableFuture<float[]>> answers = Stream.of("a", "b", "c", "d", "e", "bad", "f", " ")
                .map(text -> embedder.embedQuery(text).toFuture())
                .toList();
        open();

        assertThat(answers.stream()
                        .map(answer ->
                                answer.handle((vector, error) -> error == null).join()))
                .containsExactly(true, true, true, true, true, false, true, false);
    }

    @Test
    void abandonedQueriesFreeTheirSlotsAndAreNotSent() {
        List<Disposable> abandoned = Stream.of("a", "b", "c", "d", "queued")
                .map(text -> embedder.embedQuery(text).subscribe())
                .collect(Collectors.toCollection(ArrayList::new));
        CompletableFuture<float[]> wanted = embedder.embedQuery("wanted").toFuture();

        Collections.reverse(abandoned);
        abandoned.forEach(Disposable::dispose);

        await().until(() -> requests.size() == 5);
        assertThat(cancelled).hasValue(4);
        assertThat(requests.get(4)).containsExactly("wanted");
        open();
        assertThat(wanted.join()).containsExactly(6);
    }

    @Test
    void theQueueIsBounded() {
        for (int i = 0; i < 10_004; i++) {
            embedder.embedQuery("waits").subscribe();
        }

        StepVerifier.create(embedder.embedQuery("one more")).verifyError(OverloadedException.class);
    }

    @Test
    void splitsByBytesAndCutsTextsAtACharacter() {
        open();

        embedder.withMaxTextBytes(10)
                .withMaxBatchBytes(18)
                .embed(List.of("😀😀😀", "日本語です", "abc"))
                .block();
        embedder.embed(List.of()).block();

        assertThat(requests).containsExactly(List.of("😀😀", "日本語"), List.of("abc"));
    }

    @Test
    void embedsTheStartOfATextThatIsTooLongForTheModel() {
        open();

        assertThat(embedder.embed(List.of("x".repeat(2000))).block()).containsExactly(new float[] {500});
    }

    @Test
    void aBlockingFunctionRunsOffTheEventLoopAndItsMessageIsDropped() {
        Embedder blocking = Blocking.embedder("m", 1, texts -> {
            Mono.delay(Duration.ofMillis(1)).block();
            if (texts.contains("private")) {
                throw new IllegalArgumentException("private", new IOException("private"));
            }
            return List.of(new float[] {1});
        });

        assertThat(blocking.embedQuery("fine")
                        .subscribeOn(Schedulers.parallel())
                        .block())
                .containsExactly(1);
        assertThatThrownBy(blocking.embed(List.of("private"))::block)
                .hasMessage(IllegalArgumentException.class.getName())
                .hasRootCauseMessage(IOException.class.getName());
    }

    @Test
    void aBlockingExtractorThatReturnsNullFails() {
        StepVerifier.create(Blocking.extractor(extraction -> null)
                        .extract(new Extraction(List.of(), ZoneOffset.UTC, List.of())))
                .verifyError(UnavailableException.class);
    }

    private void open() {
        gate.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
    }
}
