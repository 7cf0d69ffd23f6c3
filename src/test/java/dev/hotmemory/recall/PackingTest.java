package dev.hotmemory.recall;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Turn;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PackingTest extends MemoryFixture {
    @BeforeEach
    void captureTurnsOfSeparateConversations() {
        // Function words add length and change no word score. All turns have enough words to count as openings alike.
        capture(
                alone("best", "oak tin fog" + " the".repeat(217)),
                alone("long", "oak tin elm" + " the".repeat(217)),
                alone("short", "oak tin elm" + " ash".repeat(10)));
    }

    @Test
    void shortTurnGetsRoomBeforeALongOneThatIsLittleBetter() {
        assertThat(recalled(1880)).containsExactly("best", "short");
    }

    @Test
    void bestTurnGetsRoomFirstHoweverLong() {
        assertThat(recalled(940)).containsExactly("best");
    }

    @Test
    void blockStaysInRankOrder() {
        assertThat(recalled(5000)).containsExactly("best", "long", "short");
    }

    private List<String> recalled(int budget) {
        return recall(RecallQuery.of("oak tin fog", ALICE)
                        .withRanking(Ranking.TEXT)
                        .withBudget(budget))
                .records()
                .stream()
                .map(record -> record.place().orElseThrow().turn())
                .toList();
    }

    private static Turn alone(String id, String text) {
        return Turn.of(id, id, "Ana", text + " yew".repeat(8), MARCH);
    }
}
