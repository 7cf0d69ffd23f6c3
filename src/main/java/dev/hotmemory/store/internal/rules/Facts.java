package dev.hotmemory.store.internal.rules;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Checks a caller's fact and brings it into the form that is stored. */
public final class Facts {
    private Facts() {}

    /** The fact with storable text and microsecond times, or a {@link RefusedException} that names what is wrong. */
    public static Fact checked(Fact given) {
        Limits.requireBytes(given.content(), Limits.TEXT_BYTES, "content");
        RefusedException.require(!Text.isBlank(given.content()), "The content is blank");
        RefusedException.require(
                otherBytes(given) <= Limits.TEXT_BYTES, "The fields beside the content are over the limit of 1 MiB");
        RefusedException.require(
                given.forgetReason().isEmpty() || given.forgetAfter() != null,
                "A forget reason needs a time to forget after");
        Fact fact = change(given, given.content(), Text::storable, Fact::withContent);
        fact = change(fact, fact.subject(), Text::storable, Fact::withSubject);
        fact = change(fact, fact.actor(), Text::storable, Fact::withActor);
        fact = change(fact, fact.forgetReason(), Text::storable, Fact::withForgetReason);
        fact = change(fact, fact.cues(), Facts::storable, Fact::withCues);
        fact = change(fact, fact.tags(), Facts::storable, Fact::withTags);
        fact = change(fact, fact.sources(), Facts::storable, Fact::withSources);
        fact = change(fact, fact.observedAt(), Limits::requireTime, Fact::withObservedAt);
        fact = change(fact, fact.validFrom(), Limits::requireTime, Fact::withValidFrom);
        fact = change(fact, fact.validUntil(), Limits::requireTime, Fact::withValidUntil);
        fact = change(fact, fact.forgetAfter(), Limits::requireTime, Fact::withForgetAfter);
        fact.entities().forEach(Tags::entity);
        requireSpan(fact.validFrom(), fact.validUntil());
        return fact;
    }

    /** Roughly what the fact's text weighs. */
    public static long bytes(Fact fact) {
        return Text.utf8Length(fact.content()) + otherBytes(fact);
    }

    public static long bytes(MemoryRecord record) {
        return bytes(List.of(
                record.content(), record.subject(), record.cues(), record.tags(), record.sources(), record.payload()));
    }

    /** When the fact became true: as it says, or else when it was observed, unless it had ended by then. */
    static @Nullable Instant start(Fact fact) {
        Instant observed = fact.observedAt();
        Instant until = fact.validUntil();
        if (fact.validFrom() != null) {
            return fact.validFrom();
        }
        return observed != null && until != null && until.isBefore(observed) ? null : observed;
    }

    static void requireSpan(@Nullable Instant from, @Nullable Instant until) {
        RefusedException.require(
                from == null || until == null || !until.isBefore(from),
                "A fact cannot stop being valid before it starts");
    }

    private static long otherBytes(Fact fact) {
        long bytes =
                Text.utf8Length(fact.subject()) + Text.utf8Length(fact.actor()) + Text.utf8Length(fact.forgetReason());
        return bytes
                + bytes(fact.cues())
                + bytes(fact.tags())
                + bytes(fact.entities())
                + bytes(fact.sources())
                + bytes(fact.payload());
    }

    private static long bytes(@Nullable Object json) {
        long bytes = 1;
        if (json instanceof String text) {
            bytes += Text.utf8Length(text);
        } else if (json instanceof Map<?, ?> object) {
            bytes += object.isEmpty() ? 0 : bytes(object.keySet()) + bytes(object.values());
        } else if (json instanceof Collection<?> items) {
            for (Object item : items) {
                bytes += bytes(item);
            }
        } else {
            bytes += String.valueOf(json).length();
        }
        return bytes;
    }

    private static List<String> storable(List<String> texts) {
        return texts.isEmpty() ? texts : texts.stream().map(Text::storable).toList();
    }

    /** Sets a field only where the repair changes it, so that an unset one stays unset. */
    private static <T> Fact change(
            Fact fact, @Nullable T value, UnaryOperator<T> repair, BiFunction<Fact, T, Fact> with) {
        if (value == null) {
            return fact;
        }
        T repaired = repair.apply(value);
        return repaired.equals(value) ? fact : with.apply(fact, repaired);
    }
}
