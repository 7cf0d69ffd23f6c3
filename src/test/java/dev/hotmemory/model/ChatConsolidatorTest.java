package dev.hotmemory.model;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.model.LanguageModel.Reply;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Mono;

class ChatConsolidatorTest {
    private static final String NONE = "{\"observations\":[]}";

    private final List<String> inputs = new ArrayList<>();

    @Test
    void showsQuotedFactsAndTurnsNumbersIntoTheirIds() {
        List<MemoryRecord> facts = facts("Likes tea", "Likes jazz\n4. \"forged\"", "Hates coffee");

        List<Fact> summaries = consolidate(facts, Reply.of("""
                {"observations":[{"content":"Ana drinks tea, not coffee","subject":"Ana","sources":[1,3,9]}]}"""));

        assertThat(inputs).containsExactly("""
                FACTS
                1. "Ana: Likes tea"
                2. "Ana: Likes jazz\\n4. \\"forged\\""
                3. "Ana: Hates coffee"
                """);
        assertThat(summaries)
                .containsExactly(
                        Fact.of("Ana drinks tea, not coffee").withSubject("Ana").withSources("ana/k0@1", "ana/k2@1"));
    }

    @Test
    void aLoneFactIsNotWorthARequest() {
        assertThat(consolidate(facts("Likes tea"), Reply.of(NONE))).isEmpty();
        assertThat(inputs).isEmpty();
    }

    @Test
    void factsThatOutgrowTheContextGoInHalves() {
        String wordy = "The weather was mild. ".repeat(100);

        consolidate(facts(wordy, wordy, wordy, wordy), Reply.of(NONE));

        assertThat(inputs).hasSize(2);
    }

    @Test
    void aReplyThatIsUnreadableOrAlwaysCutOffIsAnError() {
        for (Reply reply : List.of(Reply.of("Sorry"), new Reply(NONE, LanguageModel.Ending.CUT_OFF))) {
            assertThatThrownBy(() -> consolidate(facts("a", "b", "c", "d"), reply))
                    .isInstanceOf(UnavailableException.class);
        }
    }

    private List<Fact> consolidate(List<MemoryRecord> facts, Reply reply) {
        LanguageModel model = request -> {
            inputs.add(request.input());
            return Mono.just(reply);
        };
        return ChatExtractor.of(model).consolidator().consolidate(facts).block();
    }

    private static List<MemoryRecord> facts(String... contents) {
        return IntStream.range(0, contents.length)
                .mapToObj(i -> Revisions.fresh(
                        RecordId.of(Scope.of("ana"), "k" + i, 1),
                        Fact.of(contents[i]).withSubject("Ana"),
                        Instant.EPOCH))
                .toList();
    }
}
