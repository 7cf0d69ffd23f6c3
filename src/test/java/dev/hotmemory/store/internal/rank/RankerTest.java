package dev.hotmemory.store.internal.rank;

import static dev.hotmemory.value.Ranking.FUSED;
import static dev.hotmemory.value.Ranking.HYBRID;
import static dev.hotmemory.value.Ranking.TEXT;
import static dev.hotmemory.value.Ranking.VECTOR;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.hotmemory.backend.Ranked;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Signal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class RankerTest {
    private final Shelf shelf = new Shelf();

    @Test
    void vectorOrdersByDistanceAndThenNewestFirst() {
        shelf.fact("old", "oak", 0.2)
                .fact("far", "tin", 0.6)
                .after(Duration.ofDays(1))
                .fact("new", "fog", 0.2);

        assertThat(shelf.keys(VECTOR, "tin")).containsExactly("new", "old", "far");
    }

    @Test
    void fusedSumsReciprocalRanksWithOneTextListForEachPool() {
        shelf.fact("a", "oak", 0.1).fact("b", "tin", 0.2, List.of("metal"), 0.4).turn("c", "Ana", "tin", 0.3);

        assertThat(shelf.keys(FUSED, "tin")).containsExactly("b", "c", "a");
        assertThat(shelf.signals(FUSED, "tin", "b"))
                .isEqualTo(Map.of(Signal.MEANING, 1.0 / 62, Signal.CUES, 1.0 / 61, Signal.WORDS, 1.0 / 61));
        assertThat(shelf.signals(FUSED, "tin", "c"))
                .isEqualTo(Map.of(Signal.MEANING, 1.0 / 63, Signal.WORDS, 1.0 / 61));
    }

    @Test
    void oneCommonWordDoesNotBeatTheMeaning() {
        shelf.fact("seat", "Prefers the aisle", 0.3)
                .fact("jazz", "Likes jazz", 0.5)
                .fact("city", "Lives in Berlin", 0.5);

        assertThat(shelf.keys(HYBRID, "Where does the user like to sit?")).startsWith("seat");
    }

    @Test
    void exactWordDecidesBetweenRecordsThatMeanTheSame() {
        shelf.fact("near", "Invoice 88231 was refunded", 0.20)
                .fact("exact", "Invoice 88213 was refunded", 0.22)
                .fact("other", "Likes jazz", 0.6);

        assertThat(shelf.keys(HYBRID, "invoice 88213")).startsWith("exact");
    }

    @Test
    void cuesFindARecordByMeaningAndByWords() {
        shelf.fact("cued", "Prefers the aisle", 0.5, List.of("Which seat?"), 0.1)
                .fact("plain", "Likes jazz", 0.4);

        assertThat(shelf.keys(HYBRID, "placement")).startsWith("cued");
        assertThat(shelf.keys(TEXT, "seats")).containsExactly("cued");
        assertThat(shelf.signals(FUSED, "seats", "cued")).doesNotContainKey(Signal.WORDS);
    }

    @Test
    void factsAndTurnsRankedTogetherShareOneScale() {
        shelf.fact("best fact", "Likes jazz", 0.6).fact("other", "Lives in Berlin", 0.7);
        shelf.turn("t1", "Ana", "Booked a flight", 0.2).turn("t2", "Bo", "Safe trip", 0.3);

        assertThat(shelf.keys(HYBRID, "travel")).containsExactly("t1", "t2", "best fact", "other");
    }

    @Test
    void textFindsTheAnswerThatSharesNoWordWithTheQuery() {
        shelf.turn("hello", "Ana", "Hello")
                .turn("ask", "Bo", "Which novel are you reading?")
                .turn("answer", "Ana", "Emma");
        shelf.after(Duration.ofDays(1)).turn("later", "Ana", "Hello again");

        assertThat(shelf.keys(TEXT, "novel")).containsExactly("ask", "answer", "hello");
        assertThat(shelf.signals(TEXT, "novel", "answer"))
                .containsOnlyKeys(Signal.CONTEXT, Signal.NEARBY, Signal.REPLY);
    }

    @Test
    void contextDoesNotCrossConversationsOrScopes() {
        shelf.in("a", "c").turn("before", "Ana", "Hello");
        shelf.in("a", "d").turn("hit", "Ana", "A novel");
        shelf.in("b", "d").turn("after", "Ana", "Hello");

        assertThat(shelf.keys(TEXT, "novel")).containsExactly("hit");
    }

    @Test
    void namedSpeakerComesFirst() {
        shelf.turn("hi", "Cy", "Hi")
                .turn("bo", "Bo", "Ana, I adopted a cat")
                .turn("ana", "Ana Lopez", "Bo, I adopted a cat");

        assertThat(shelf.keys(TEXT, "Did Bo adopt a cat?")).startsWith("bo");
        assertThat(shelf.keys(TEXT, "What is Ana's cat like?")).startsWith("ana");
    }

    @Test
    void pronounsNameTheUserOrTheAssistant() {
        shelf.turn("u", "user", "A hotel").turn("a", "assistant", "A hotel");

        assertThat(shelf.signals(TEXT, "Can you find my hotel?", "u")).containsKey(Signal.SPEAKER);
        assertThat(shelf.signals(TEXT, "Can you find my hotel?", "a")).doesNotContainKey(Signal.SPEAKER);
        assertThat(shelf.keys(TEXT, "Which hotel did you suggest?")).startsWith("a");
    }

    @Test
    void dateInTheQueryPicksTheDay() {
        shelf.turn("may", "Ana", "Cooked soup").after(Duration.ofDays(31)).turn("june", "Ana", "Cooked rice");

        assertThat(shelf.keys(TEXT, "What was cooked on 8 May?")).startsWith("may");
        assertThat(shelf.keys(TEXT, "What was cooked in June 2023?")).startsWith("june");
    }

    @Test
    void openingAndLengthBreakTies() {
        shelf.turn("first", "Ana", "Got a cat, a car and a new job").turn("long", "Bo", "cat " + "la ".repeat(400));
        shelf.after(Duration.ofHours(2)).turn("resumed", "Ana", "The cat ate the new car keys");

        assertThat(shelf.signals(TEXT, "cat", "first")).containsOnlyKeys(Signal.WORDS, Signal.OPENING);
        assertThat(shelf.signals(TEXT, "cat", "resumed")).containsOnlyKeys(Signal.WORDS, Signal.OPENING);
        assertThat(shelf.signals(TEXT, "cat", "long"))
                .doesNotContainKey(Signal.OPENING)
                .hasEntrySatisfying(Signal.LENGTH, value -> assertThat(value).isNegative());
    }

    @Test
    void bareGreetingGainsNothingByOpening() {
        shelf.turn("hi", "Ana", "Hi there!", 0.42)
                .turn("cello", "Ana", "Mia plays the cello", 0.40)
                .turn("far", "Ana", "Aisle", 0.6);

        assertThat(shelf.keys(HYBRID, "What instrument?")).startsWith("cello");
    }

    @ParameterizedTest
    @EnumSource
    void everyScoreIsFiniteAndTheSumOfItsSignals(Ranking ranking) {
        var random = new Random(7);
        List<String> texts = List.of("the", "oak", "oak tin", "tin tin fog", "I saw Ana in May");
        for (int round = 0; round < 200; round++) {
            var records = new Shelf();
            for (int i = random.nextInt(8); i > 0; i--) {
                String text = texts.get(random.nextInt(texts.size()));
                double distance = random.nextInt(5) == 0 ? Double.NaN : random.nextInt(3) / 2.0;
                records.after(Duration.ofMinutes(random.nextInt(90)));
                if (random.nextBoolean()) {
                    records.fact("k" + i, text, distance);
                } else {
                    records.turn("k" + i, random.nextBoolean() ? "Ana" : "", text, distance);
                }
            }
            String query = texts.get(random.nextInt(texts.size()));
            for (Ranked result : records.rank(ranking, query)) {
                double sum = records
                        .signals(ranking, query, result.candidate().id().key())
                        .values()
                        .stream()
                        .mapToDouble(value -> value)
                        .sum();
                assertThat(result.score()).isFinite().isCloseTo(sum, within(1e-9));
            }
        }
    }
}
