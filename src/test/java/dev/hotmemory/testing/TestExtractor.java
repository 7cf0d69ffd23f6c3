package dev.hotmemory.testing;

import dev.hotmemory.model.Extraction;
import dev.hotmemory.model.Extractor;
import dev.hotmemory.value.Fact;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import reactor.core.publisher.Mono;

/** An extractor that records its calls and answers as it is told. At first it finds nothing. */
public final class TestExtractor implements Extractor {
    public final List<Extraction> calls = new CopyOnWriteArrayList<>();

    private volatile Extractor answer = extraction -> Mono.just(List.of());

    public void answer(Extractor how) {
        answer = how;
    }

    /** One fact for each passage, which it cites. */
    public static Mono<List<Fact>> noteEachPassage(Extraction extraction) {
        return Mono.just(extraction.passages().stream()
                .map(passage -> Fact.of("Noted " + passage.text()).withSources(String.valueOf(passage.episode())))
                .toList());
    }

    @Override
    public Mono<List<Fact>> extract(Extraction extraction) {
        calls.add(extraction);
        return answer.extract(extraction);
    }
}
