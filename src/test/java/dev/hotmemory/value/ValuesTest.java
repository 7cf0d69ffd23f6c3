package dev.hotmemory.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.error.OverloadedException;
import dev.hotmemory.error.RefusedException;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ValuesTest {
    private static final List<String> PIECES =
            List.of("%", "25", "2E", "2F", "40", "2", ".", "/", "@", "a", " ", "😀", "～", "'", "1");

    private static String randomName(Random random) {
        return random.ints(random.nextInt(1, 7), 0, PIECES.size())
                .mapToObj(PIECES::get)
                .collect(Collectors.joining());
    }

    @Test
    void anyLabelAndKeySurviveTheirStoredForm() {
        var random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            List<String> names = Stream.generate(() -> randomName(random))
                    .filter(name -> !name.isBlank())
                    .limit(3)
                    .toList();
            RecordId id = RecordId.of(Scope.of(names.subList(0, 2)), names.get(2), i);
            RecordId parsed = RecordId.parse(id.toString()).orElseThrow();

            assertThat(parsed).isEqualTo(id);
            assertThat(parsed.scope().labels()).isEqualTo(names.subList(0, 2));
            assertThat(parsed.key()).isEqualTo(names.get(2));
        }
        assertThat(Scope.of("a.b", "a%2Eb", "50%")).hasToString("a%2Eb/a%252Eb/50%");
    }

    @Test
    void parsingAnyTextGivesAnIdThatReadsTheSameOrNone() {
        var random = new Random(2);
        List<RecordId> ids = Stream.generate(
                        () -> randomName(random) + "/" + randomName(random) + "@" + randomName(random))
                .limit(50_000)
                .flatMap(text -> RecordId.parse(text).stream())
                .toList();

        assertThat(ids)
                .isNotEmpty()
                .allSatisfy(id -> assertThat(RecordId.parse(id.toString())).contains(id));
        assertThat(Stream.of("", "@", "a/k@²", "a/k@٣", "a/k@99999999999999999999")
                        .map(RecordId::parse))
                .containsOnly(Optional.empty());
    }

    @Test
    void badNamesAreRefusedWithoutBeingQuoted() {
        assertThatThrownBy(Scope::of).isInstanceOf(RefusedException.class).hasMessageContaining("at least one");
        assertThatThrownBy(() -> Scope.of("a", "\u00a0")).hasMessageContaining("blank");
        assertThatThrownBy(() -> Scope.of("secret\ud83d"))
                .hasMessageContaining("surrogate")
                .hasMessageNotContaining("secret");
        assertThatThrownBy(() -> Scope.of("é".repeat(256), "é".repeat(256))).hasMessageContaining("1,024 bytes");
        assertThatThrownBy(() -> RecordId.of(Scope.of("a"), "/".repeat(171), 1)).hasMessageContaining("512 bytes");
    }

    @Test
    void aPayloadIsCopiedAndMustBeJson() {
        var inner = new ArrayList<Object>(List.of(1L));
        Fact fact = Fact.of("x").withPayload(Map.of("list", inner));
        inner.add(inner);

        assertThat(fact.payload()).isEqualTo(Map.of("list", List.of(1)));
        assertThatThrownBy(() -> fact.withPayload(Map.of("list", inner))).hasMessageContaining("64 levels");
        assertThatThrownBy(() -> fact.withPayload(Map.of("x", Double.NaN))).hasMessageContaining("NaN");
        assertThatThrownBy(() -> fact.withPayload(Map.of("x", Instant.EPOCH))).hasMessageContaining("Instant");
        assertThatThrownBy(() -> fact.withPayload(Map.of("x", new BigDecimal("0.12345678901234567890123"))))
                .hasMessageContaining("64-bit");
    }

    @Test
    void timesOutsidePythonsYearsAndInvertedRangesAreRefused() {
        assertThatThrownBy(() -> TimeRange.before(Instant.MAX))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("9999");
        assertThatThrownBy(() -> TimeRange.between(Instant.EPOCH.plusSeconds(1), Instant.EPOCH))
                .isInstanceOf(RefusedException.class);
        assertThatThrownBy(() -> Filter.any().withKinds()).isInstanceOf(RefusedException.class);
    }

    @Test
    void valuesDoNotPrintTheirText() {
        Fact fact = Fact.of("secret").withSubject("secret");

        assertThat(Stream.of(
                        fact,
                        Draft.of(Scope.of("secret"), "secret", fact),
                        Turn.of("secret", "secret", "secret", "secret", Instant.EPOCH),
                        Filter.any().withSubject("secret")))
                .noneMatch(value -> value.toString().contains("secret"));
    }

    @Test
    void anOverloadIsFoundAmongCausesAndSuppressedErrorsEvenInACycle() {
        var outer = new IllegalStateException();
        var inner = new IllegalArgumentException(outer);
        outer.initCause(inner);
        assertThat(OverloadedException.within(outer)).isEmpty();

        var overload = new OverloadedException("busy");
        inner.addSuppressed(overload);
        assertThat(OverloadedException.within(outer)).contains(overload);
    }
}
