package dev.hotmemory.store.internal.rules;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What putting a checked fact under a key does, and what ending one does. */
public final class PutRules {
    private PutRules() {}

    /**
     * Writes the key's next revision, unless the fact says nothing new.
     *
     * @param closesPrevious whether different content ends the current revision where the new one starts
     */
    public static Written put(Workspace workspace, RecordKey key, Fact fact, boolean closesPrevious) {
        Instant now = workspace.now();
        MemoryRecord head = workspace.head(key);
        if (head == null) {
            MemoryRecord first = Revisions.fresh(key.at(1), fact, now);
            workspace.put(first);
            return Written.of(Written.Outcome.CREATED, first.id());
        }
        RefusedException.require(
                head.isEpisode() == (fact.kind() == Kind.EPISODE),
                "A key cannot change between an episode and another kind");
        MemoryRecord next;
        if (!head.isLapsed(now) && hasContentOf(head, fact) && !isTrueAgain(head, fact)) {
            if (!addsAnything(head, fact)) {
                workspace.repair(key);
                return Written.of(Written.Outcome.UNCHANGED, head.id());
            }
            next = Revisions.merged(head, fact, now);
        } else {
            next = Revisions.fresh(key.at(head.revision() + 1), fact, now);
            head = closesPrevious ? closed(head, next.validFrom(), now) : head;
        }
        Revisions.append(workspace, head, next);
        return Written.of(Written.Outcome.REVISED, next.id());
    }

    /** Corrects a key: its current revision ends where the fact starts, which is now unless the fact says otherwise. */
    public static Written supersede(Workspace workspace, RecordKey key, Fact fact) {
        RefusedException.require(workspace.head(key) != null, "The key to supersede has no record");
        return put(workspace, key, fact.validFrom() == null ? fact.withValidFrom(workspace.now()) : fact, true);
    }

    /** Ends a key with no successor. The end is a revision of its own, so that other writers notice it. */
    public static Written invalidate(Workspace workspace, RecordKey key, @Nullable Instant at) {
        Instant now = workspace.now();
        Instant end = at == null ? now : at;
        List<MemoryRecord> history = workspace.history(key);
        RefusedException.require(!history.isEmpty(), "The key to invalidate has no record");
        MemoryRecord head = history.get(history.size() - 1);
        if (head.validUntil() != null && !head.validUntil().isAfter(end)) {
            return Written.of(Written.Outcome.UNCHANGED, head.id());
        }
        MemoryRecord ended = closed(head, end, now);
        for (MemoryRecord earlier : history) {
            if (!earlier.isCurrent() && earlier.isValidAt(end)) { // Or it would answer for the times after the end.
                workspace.put(Revisions.closed(earlier, end, now));
            }
        }
        MemoryRecord next = Revisions.merged(ended, Fact.of(head.content()), now);
        Revisions.append(workspace, ended, next);
        return Written.of(Written.Outcome.REVISED, next.id());
    }

    static boolean hasContentOf(MemoryRecord record, Fact fact) {
        return record.content().equals(fact.content())
                || (!record.isEpisode() && Text.normalize(record.content()).equals(Text.normalize(fact.content())));
    }

    /** Whether the fact asserts an invalidated record anew, from after its end. */
    private static boolean isTrueAgain(MemoryRecord head, Fact fact) {
        Instant start = Facts.start(fact);
        return head.expiredAt() != null
                && head.validUntil() != null
                && start != null
                && start.isAfter(head.validUntil());
    }

    private static boolean addsAnything(MemoryRecord head, Fact fact) {
        return (!fact.sources().isEmpty() && !new HashSet<>(head.sources()).containsAll(fact.sources()))
                || !Revisions.tags(head.tags(), fact).equals(head.tags())
                || (fact.isSet(Fact.Field.CUES) && !fact.cues().equals(head.cues()))
                || (fact.isSet(Fact.Field.PAYLOAD) && !fact.payload().equals(head.payload()))
                || (fact.isSet(Fact.Field.KIND) && fact.kind() != head.kind())
                || (fact.isSet(Fact.Field.VALID_UNTIL) && !Objects.equals(fact.validUntil(), head.validUntil()))
                || (fact.isSet(Fact.Field.FORGET_AFTER) && !Objects.equals(fact.forgetAfter(), head.forgetAfter()));
    }

    private static MemoryRecord closed(MemoryRecord head, @Nullable Instant end, Instant now) {
        if (end == null) {
            throw new RefusedException("Closing the previous revision needs a time from which the new one is valid");
        }
        RefusedException.require(
                head.validFrom() == null || !end.isBefore(head.validFrom()),
                "A revision cannot be closed before the time from which it is valid");
        return Revisions.closed(head, end, now);
    }
}
