package dev.hotmemory.contract;

import static dev.hotmemory.value.Written.Outcome.CREATED;
import static dev.hotmemory.value.Written.Outcome.REFUSED;
import static dev.hotmemory.value.Written.Outcome.REVISED;
import static dev.hotmemory.value.Written.Outcome.UNCHANGED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.testing.MemoryFixture;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.math.BigInteger;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Puts, revisions and deletes. */
abstract class RecordContract extends MemoryFixture {
    RecordContract(Supplier<Supplier<Backend>> storage) {
        super(storage);
    }

    @Test
    void everyFieldReadsBackAfterARestart() {
        var payload = new HashMap<String, Object>(
                Map.of("n", 1, "x", 1.0, "big", BigInteger.TEN.pow(30), "é", List.of(true, "a\"b")));
        payload.put("none", null);
        Instant first = Instant.parse("0001-01-01T00:00:00Z");
        Instant last = Instant.parse("9999-12-31T23:59:59.999999Z");
        Fact fact = Fact.of("  It's \\ \"kept\"\r\nexactly 🚀 ")
                .withKind(Kind.PROCEDURE)
                .withSubject("pump")
                .withCues("How?", "", "How?")
                .withPayload(payload)
                .withTags("b", "a", "b")
                .withSources("x,y", "{z}")
                .withActor("ops")
                .withObservedAt(MARCH.plusNanos(1999))
                .withValidFrom(first)
                .withValidUntil(JUNE)
                .withForgetAfter(last)
                .withForgetReason("old");

        RecordId id = put(ALICE, "docs/a@b.md", fact).id();
        reopen();

        assertThat(id).hasToString("acme/alice@example%2Ecom/docs%2Fa%40b.md@1");
        assertThat(get("docs/a@b.md"))
                .isEqualTo(new MemoryRecord(
                        id,
                        Kind.PROCEDURE,
                        "pump",
                        fact.content(),
                        fact.cues(),
                        payload,
                        fact.tags(),
                        fact.sources(),
                        "ops",
                        NOW,
                        MARCH.plusNanos(1000),
                        first,
                        JUNE,
                        null,
                        null,
                        last,
                        "old"));
    }

    @Test
    void aNewRevisionLinksTheOldOneAndLeavesItOpen() {
        put(ALICE, "k", Fact.of("one").withObservedAt(MARCH).withSources("s"));
        Instant later = clock.advance(Duration.ofSeconds(1));
        Written second = put("k", "two");

        assertThat(second.outcome()).isEqualTo(REVISED);
        assertThat(history("k"))
                .extracting(
                        MemoryRecord::content,
                        MemoryRecord::createdAt,
                        MemoryRecord::validFrom,
                        MemoryRecord::validUntil,
                        MemoryRecord::supersededBy,
                        MemoryRecord::sources)
                .containsExactly(
                        tuple("one", NOW, MARCH, null, second.id(), List.of("s")),
                        tuple("two", later, null, null, null, List.of()));
        assertThat(store.get(second.id().withRevision(1)).block().content()).isEqualTo("one");
        assertThat(store.get(second.id().withRevision(3)).block()).isNull();
    }

    @Test
    void equalContentWritesAndEmbedsNothing() {
        Written first =
                put(ALICE, "k", Fact.of("The kettle is on.").withTags("t").withCues("Kettle?"));
        Written again = put("k", " the KETTLE\nis on. ");

        assertThat(again).isEqualTo(Written.of(UNCHANGED, first.id()));
        assertThat(embedder.texts()).containsExactly("The kettle is on.", "Kettle?");
        assertThat(backend.count("commit")).isEqualTo(1);
    }

    @Test
    void aNewSourceOrTagIsOneMergedRevisionThatKeepsTheRest() {
        put(
                ALICE,
                "k",
                Fact.of("Same")
                        .withTags("t")
                        .withCues("c")
                        .withSources("a", "a")
                        .withValidFrom(MARCH)
                        .withForgetAfter(NOW.plusSeconds(9)));
        assertThat(put(ALICE, "k", Fact.of("same").withSources("a")).outcome()).isEqualTo(UNCHANGED);
        put(ALICE, "k", Fact.of("same").withSources("b", "a").withValidFrom(JUNE));

        assertThat(get("k"))
                .extracting(
                        MemoryRecord::revision,
                        MemoryRecord::sources,
                        MemoryRecord::tags,
                        MemoryRecord::cues,
                        MemoryRecord::validFrom,
                        MemoryRecord::forgetAfter)
                .containsExactly(2L, List.of("a", "b"), List.of("t"), List.of("c"), MARCH, NOW.plusSeconds(9));
        assertThat(put(ALICE, "k", Fact.of("same").withTags()).outcome()).isEqualTo(REVISED);
        assertThat(get("k").tags()).isEmpty();
        assertThat(embedder.texts()).containsExactly("Same", "c");
    }

    @Test
    void episodesCompareExactlyAndKeepTheirKind() {
        put(ALICE, "e", Fact.of("if x:\n  y").withKind(Kind.EPISODE));
        put("f", "a fact");

        assertThat(put(ALICE, "e", Fact.of("if x:\ny").withKind(Kind.EPISODE)).outcome())
                .isEqualTo(REVISED);
        assertRefused(store.put(draft("e", "now a fact")), "episode");
        assertRefused(store.put(Draft.of(ALICE, "f", Fact.of("a fact").withKind(Kind.EPISODE))), "episode");
    }

    @Test
    void closingEndsThePreviousRevisionAndNeverLengthensIt() {
        put(ALICE, "open", Fact.of("one").withValidFrom(APRIL));
        put(ALICE, "ended", Fact.of("one").withValidUntil(APRIL));

        assertRefused(store.put(draft("open", "undated").closingPrevious()), "needs a time");
        assertRefused(
                store.put(Draft.of(ALICE, "open", Fact.of("early").withValidFrom(MARCH))
                        .closingPrevious()),
                "before");
        Fact next = Fact.of("two").withValidFrom(JUNE);
        putAll(
                Draft.of(ALICE, "open", next).closingPrevious(),
                Draft.of(ALICE, "ended", next).closingPrevious());

        assertThat(history("open"))
                .extracting(MemoryRecord::validUntil, MemoryRecord::expiredAt)
                .containsExactly(tuple(JUNE, NOW), tuple(null, null));
        assertThat(history("ended").get(0).validUntil()).isEqualTo(APRIL);
    }

    @Test
    void aLapsedKeyIsHiddenRevivedByAPutAndRemovedByASweep() {
        Fact brief = Fact.of("brief").withForgetAfter(NOW.plusSeconds(5)).withSources("old");
        putAll(
                Draft.of(ALICE, "revived", brief),
                Draft.of(BOB, "swept", Fact.of("first")),
                Draft.of(BOB, "swept", brief));
        clock.advance(Duration.ofSeconds(5));

        assertThat(contents(ACME)).isEmpty();
        assertThat(get("revived").content()).isEqualTo("brief");
        assertThat(put("revived", "brief").outcome()).isEqualTo(REVISED);
        assertThat(all(store.sweep())).containsExactly(RecordId.of(BOB, "swept", 1), RecordId.of(BOB, "swept", 2));
        assertThat(history("revived")).extracting(MemoryRecord::sources).containsExactly(List.of("old"), List.of());
        assertThat(all(store.history(BOB, "swept"))).isEmpty();
    }

    @Test
    void aStreamAppliesInOrderAndGoesOnPastARefusal() {
        List<Written> written = putAll(
                draft("k", "one"),
                draft("k", "two"),
                draft("k", " "),
                draft("", "x"),
                draft("k", "two"),
                draft("k", "undated").closingPrevious(),
                draft("k", "three"));

        assertThat(written)
                .extracting(Written::outcome)
                .containsExactly(CREATED, REVISED, REFUSED, REFUSED, UNCHANGED, REFUSED, REVISED);
        assertThat(history("k")).extracting(MemoryRecord::content).containsExactly("one", "two", "three");
    }

    @Test
    void writesAndDeletesApplyInTheOrderOfSubscription() {
        put("again", "zero");
        Mono.when(
                        store.put(draft("gone", "x")),
                        store.delete(ALICE, "gone"),
                        store.put(draft("again", "one")),
                        store.delete(ALICE, "again"),
                        store.put(draft("again", "two")))
                .block();

        assertThat(history("gone")).isEmpty();
        assertThat(history("again"))
                .extracting(MemoryRecord::revision, MemoryRecord::content)
                .containsExactly(tuple(1L, "two"));
        assertThat(store.delete(ALICE, "never").block()).isEmpty();
    }

    @Test
    void concurrentPutsShareFlushesAndKeepEveryRevision() {
        List<Written> written = all(Flux.range(0, 300).flatMap(i -> store.put(draft("k" + i % 10, "text " + i)), 300));

        assertThat(written).extracting(Written::id).doesNotHaveDuplicates();
        assertThat(history("k3"))
                .extracting(MemoryRecord::content)
                .isEqualTo(IntStream.range(0, 30)
                        .mapToObj(i -> "text " + (10 * i + 3))
                        .toList());
        assertThat(backend.count("commit")).isLessThan(60);
    }

    @Test
    void aCutEmojiOrANulIsStoredAsAReplacementCharacter() {
        put(
                ALICE,
                "k",
                Fact.of("cut \ud83d and \0")
                        .withSubject("\0")
                        .withTags("\udc00")
                        .withPayload(Map.of("\0", "\ud83d")));

        assertThat(get("k"))
                .extracting(MemoryRecord::content, MemoryRecord::subject, MemoryRecord::tags, MemoryRecord::payload)
                .containsExactly("cut \ufffd and \ufffd", "\ufffd", List.of("\ufffd"), Map.of("\ufffd", "\ufffd"));
    }

    @Test
    void theLargestRecordIsStoredWholeAndEmbeddedInPart() {
        Scope wide = Scope.of("s".repeat(Limits.SCOPE_BYTES));
        String key = "k".repeat(Limits.KEY_BYTES);
        String text = "word ".repeat(Limits.TEXT_BYTES / 5) + "!";
        put(wide, key, Fact.of(text).withSubject("s".repeat(20_000)).withTags("t".repeat(20_000)));

        assertThat(store.get(wide, key).block().content()).isEqualTo(text);
        assertThat(embedder.texts()).containsExactly(text.substring(0, embedder.maxTextLength()));
        assertRefused(store.put(draft("k", text + "!")), "1 MiB");
    }
}
