package dev.hotmemory.internal.text;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Schedulers;

class WordsTest {
    @ParameterizedTest
    @CsvSource({"paintings,painted", "win,Won", "child,children", "Café,cafe", "Ana’s,ana", "ＡＢＣ,abc", "buying,bought"})
    void formsOfAWordAreOneWord(String one, String other) {
        assertThat(Words.of(one)).hasSize(1).isEqualTo(Words.of(other));
    }

    @Test
    void questionWordsAreDroppedButNamesInCapitalsStay() {
        assertThat(Words.of("What did she do? I’m not in it")).isEmpty();
        assertThat(Words.of("WHO, IT, Will")).containsExactly("who", "it", "will");
    }

    @Test
    void cjkMatchesByCharacterAndByPair() {
        assertThat(Words.of("我的猫在东京"))
                .containsAll(Words.of("猫"))
                .containsAll(Words.of("东京"))
                .contains("东京");
    }

    @Test
    void runsOnANonBlockingThread() {
        assertThat(Mono.fromSupplier(() -> Words.of("東京 " + "é".repeat(200)))
                        .subscribeOn(Schedulers.parallel())
                        .block())
                .contains("東京");
    }
}
