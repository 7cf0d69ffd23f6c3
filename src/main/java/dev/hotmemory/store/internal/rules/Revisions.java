package dev.hotmemory.store.internal.rules;

import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Builds a key's revisions from facts and from each other. */
public final class Revisions {
    private Revisions() {}

    /** A revision that owes nothing to the one before it. */
    public static MemoryRecord fresh(RecordId id, Fact fact, Instant now) {
        return new MemoryRecord(
                id,
                fact.kind(),
                fact.subject(),
                fact.content(),
                fact.cues(),
                fact.payload(),
                tags(List.of(), fact),
                fact.sources(),
                fact.actor(),
                now,
                fact.observedAt(),
                Facts.start(fact),
                fact.validUntil(),
                null,
                null,
                fact.forgetAfter(),
                fact.forgetReason());
    }

    /** The revision after {@code head}, with the same content and whatever the fact sets or adds. */
    static MemoryRecord merged(MemoryRecord head, Fact fact, Instant now) {
        var sources = new LinkedHashSet<>(head.sources());
        sources.addAll(fact.sources());
        Instant until = fact.isSet(Fact.Field.VALID_UNTIL) ? fact.validUntil() : head.validUntil();
        Instant from = earlier(head.validFrom(), Facts.start(fact));
        if (head.validFrom() == null && from != null && until != null && until.isBefore(from)) {
            from = null; // A mention after its end says nothing about its start.
        }
        Facts.requireSpan(from, fact.validUntil());
        return new MemoryRecord(
                head.id().withRevision(head.revision() + 1),
                fact.isSet(Fact.Field.KIND) ? fact.kind() : head.kind(),
                fact.isSet(Fact.Field.SUBJECT) ? fact.subject() : head.subject(),
                head.content(),
                fact.isSet(Fact.Field.CUES) ? fact.cues() : head.cues(),
                fact.isSet(Fact.Field.PAYLOAD) ? fact.payload() : head.payload(),
                tags(head.tags(), fact),
                List.copyOf(sources),
                fact.isSet(Fact.Field.ACTOR) ? fact.actor() : head.actor(),
                now,
                fact.isSet(Fact.Field.OBSERVED_AT) ? fact.observedAt() : head.observedAt(),
                from,
                until,
                Objects.equals(until, head.validUntil()) ? head.expiredAt() : null,
                null,
                fact.isSet(Fact.Field.FORGET_AFTER) ? fact.forgetAfter() : head.forgetAfter(),
                fact.isSet(Fact.Field.FORGET_REASON) ? fact.forgetReason() : head.forgetReason());
    }

    /** The tags after the fact has set its own or its entities. Setting the one leaves the other. */
    static List<String> tags(List<String> before, Fact fact) {
        boolean setsTags = fact.isSet(Fact.Field.TAGS);
        boolean setsEntities = fact.isSet(Fact.Field.ENTITIES);
        if (!setsEntities && (!setsTags || before.isEmpty())) {
            return setsTags ? fact.tags() : before;
        }
        List<String> tags = new ArrayList<>(setsTags ? fact.tags() : before);
        Set<String> own = new LinkedHashSet<>(before);
        own.removeIf(tag -> !tag.startsWith(Tags.RESERVED));
        if (setsEntities) {
            List<String> entities = fact.entities().stream().map(Tags::entity).toList();
            Set<String> kept = Set.copyOf(entities);
            own.removeIf(tag -> Tags.isEntity(tag) && !kept.contains(tag));
            own.addAll(entities);
            tags.removeIf(Tags::isEntity);
        }
        tags.forEach(own::remove);
        tags.addAll(own);
        return tags;
    }

    /** The same revision, ended at {@code end} unless it had ended earlier. */
    static MemoryRecord closed(MemoryRecord record, Instant end, Instant now) {
        return with(record, earlier(record.validUntil(), end), now, record.supersededBy());
    }

    /** Makes {@code next} the current revision of its key, after {@code head}. */
    public static void append(Workspace workspace, MemoryRecord head, MemoryRecord next) {
        workspace.put(superseded(head, next.id()));
        workspace.put(next);
    }

    public static MemoryRecord superseded(MemoryRecord head, RecordId next) {
        return with(head, head.validUntil(), head.expiredAt(), next);
    }

    private static MemoryRecord with(
            MemoryRecord r,
            @Nullable Instant validUntil,
            @Nullable Instant expiredAt,
            @Nullable RecordId supersededBy) {
        return new MemoryRecord(
                r.id(),
                r.kind(),
                r.subject(),
                r.content(),
                r.cues(),
                r.payload(),
                r.tags(),
                r.sources(),
                r.actor(),
                r.createdAt(),
                r.observedAt(),
                r.validFrom(),
                validUntil,
                expiredAt,
                supersededBy,
                r.forgetAfter(),
                r.forgetReason());
    }

    private static @Nullable Instant earlier(@Nullable Instant a, @Nullable Instant b) {
        return a == null || (b != null && b.isBefore(a)) ? b : a;
    }
}
