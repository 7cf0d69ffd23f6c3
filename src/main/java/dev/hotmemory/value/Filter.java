package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Conditions that a record must all meet. Start from {@link #any()}.
 *
 * @param subject must be equal, unless null; the empty text is a value like any other
 * @param actor likewise
 * @param tags the record has all of them
 */
public record Filter(
        Set<Kind> kinds,
        @Nullable String subject,
        @Nullable String actor,
        List<String> tags,
        Map<TimeField, TimeRange> ranges) {
    private static final Filter ANY = new Filter(Set.of(Kind.values()), null, null, List.of(), Map.of());

    public Filter {
        RefusedException.require(!kinds.isEmpty(), "A filter needs at least one kind");
        kinds = Collections.unmodifiableSet(EnumSet.copyOf(kinds));
        subject = subject == null ? null : Text.storable(subject);
        actor = actor == null ? null : Text.storable(actor);
        tags = tags.stream().map(Text::storable).toList();
        ranges = Map.copyOf(ranges);
    }

    public static Filter any() {
        return ANY;
    }

    /** Every kind but episodes. */
    public static Filter knowledge() {
        return ANY.withKinds(Kind.FACT, Kind.PROFILE, Kind.PROCEDURE);
    }

    public Filter withKinds(Kind... kinds) {
        return new Filter(Set.copyOf(List.of(kinds)), subject, actor, tags, ranges);
    }

    public Filter withSubject(String subject) {
        return new Filter(kinds, requireNonNull(subject), actor, tags, ranges);
    }

    public Filter withActor(String actor) {
        return new Filter(kinds, subject, requireNonNull(actor), tags, ranges);
    }

    public Filter withTags(String... tags) {
        return new Filter(kinds, subject, actor, List.of(tags), ranges);
    }

    public Filter withRange(TimeField field, TimeRange range) {
        var more = new HashMap<>(ranges);
        more.put(field, range);
        return new Filter(kinds, subject, actor, tags, more);
    }

    public boolean matches(MemoryRecord record) {
        return kinds.contains(record.kind())
                && (subject == null || subject.equals(record.subject()))
                && (actor == null || actor.equals(record.actor()))
                && record.tags().containsAll(tags)
                && ranges.entrySet().stream()
                        .allMatch(range ->
                                range.getValue().contains(range.getKey().of(record)));
    }

    @Override
    public String toString() {
        return "Filter" + kinds;
    }
}
