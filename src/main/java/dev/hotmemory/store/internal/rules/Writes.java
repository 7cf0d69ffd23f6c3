package dev.hotmemory.store.internal.rules;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The store's and the memory's plain writes. Each checks its input as it is built. */
public final class Writes {
    private Writes() {}

    public static Write<Written> put(Draft draft) {
        RecordKey key = RecordKey.of(draft.scope(), draft.key());
        Fact fact = Facts.checked(draft.fact());
        return new OnKeys<>(
                draft.scope(),
                List.of(key),
                1,
                Facts.bytes(fact),
                workspace -> PutRules.put(workspace, key, fact, draft.closesPrevious()));
    }

    /** It also claims the new content's own key, to stay in order with a {@code remember} of that content. */
    public static Write<Written> supersede(RecordKey key, Fact given) {
        KeyedFact keyed = KeyedFact.of(key.scope(), given);
        return new OnKeys<>(key.scope(), List.of(key, keyed.key()), 1, Facts.bytes(keyed.fact()), workspace -> {
            Fact fact = keyed.fact();
            Facts.requireSpan(requireNonNullElse(fact.validFrom(), workspace.now()), fact.validUntil());
            return PutRules.supersede(workspace, key, fact);
        });
    }

    public static Write<Written> invalidate(RecordKey key, @Nullable Instant at) {
        Instant end = at == null ? null : Limits.requireTime(at);
        return of(key.scope(), List.of(key), workspace -> PutRules.invalidate(workspace, key, end));
    }

    /** Deletes those of the keys, all of one scope, whose current revision meets the condition when their turn comes. */
    public static Write<List<RecordId>> delete(Scope scope, List<RecordKey> keys, Predicate<MemoryRecord> condition) {
        return of(scope, keys, workspace -> {
            List<RecordId> deleted = new ArrayList<>();
            for (RecordKey key : keys) {
                MemoryRecord head = workspace.head(key);
                if (head != null && condition.test(head)) {
                    deleted.addAll(workspace.delete(key));
                }
            }
            return deleted;
        });
    }

    /** A small write that is nothing but its rule. */
    public static <T> Write<T> of(Scope scope, List<? extends Slot> claims, Function<Workspace, T> rule) {
        return new OnKeys<>(scope, claims, claims.size(), 0, rule);
    }

    private record OnKeys<T>(
            Scope scope, List<? extends Slot> claims, int records, long bytes, Function<Workspace, T> rule)
            implements Write<T> {
        @Override
        public T plan(Workspace workspace) {
            return rule.apply(workspace);
        }
    }
}
