package dev.hotmemory.store.internal.rules;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A checked fact with the key that its subject and content give it, and the rule for remembering it: equal knowledge is
 * stored once, and a correction stands against anything that is not dated later.
 */
public record KeyedFact(RecordKey key, Fingerprint fingerprint, Fact fact) {
    private static final int SUBJECT_LENGTH = 64;
    private static final int HASH_LENGTH = 16;

    /** Checks the fact. */
    public static KeyedFact of(Scope scope, Fact given) {
        Fact fact = Facts.checked(given);
        RecordId replaces = fact.replaces();
        RefusedException.require(
                replaces == null || replaces.scope().equals(scope),
                "A fact can only replace a record of its own scope");
        String content = Text.normalize(fact.content());
        // Python stores a NUL as it is, so the key comes from the text as it was given.
        String hashed = given.content().indexOf(0) < 0 ? content : Text.normalize(given.content());
        var key = new RecordKey(scope, label(fact.subject()) + "-" + hash(hashed));
        return new KeyedFact(key, new Fingerprint(scope, fact.subject(), content), fact);
    }

    /** The keys that {@link #remember} is known to touch. */
    public Stream<RecordKey> claims() {
        RecordId replaces = fact.replaces();
        return replaces == null ? Stream.of(key) : Stream.of(key, RecordKey.of(replaces));
    }

    public KeyedFact withSources(List<String> sources) {
        return new KeyedFact(key, fingerprint, fact.withSources(sources));
    }

    /** The fact with its free-text sources, and these ids in place of those that it cites. */
    public KeyedFact citing(Collection<String> ids) {
        Stream<String> freeText =
                fact.sources().stream().filter(source -> RecordId.parse(source).isEmpty());
        return withSources(Stream.concat(freeText, ids.stream()).toList());
    }

    public Written remember(Workspace workspace) {
        if (fact.kind() == Kind.EPISODE) {
            return PutRules.put(workspace, key, fact, false);
        }
        MemoryRecord replaced = fact.replaces() == null ? null : knowledgeAt(workspace, RecordKey.of(fact.replaces()));
        MemoryRecord equal = null;
        MemoryRecord correction = null;
        for (MemoryRecord twin : workspace.twins(fingerprint)) {
            RecordKey place = RecordKey.of(twin.id());
            MemoryRecord head = knowledgeAt(workspace, place);
            if (head != null && PutRules.hasContentOf(head, fact)) {
                equal = equal == null || place.equals(key) ? head : equal;
            } else if (head != null && (twin.expiredAt() != null || place.equals(key))) {
                correction = head;
            }
        }
        if (equal != null) {
            if (replaced != null && !replaced.id().equals(equal.id()) && !startsBefore(replaced, workspace)) {
                PutRules.invalidate(workspace, RecordKey.of(replaced.id()), start(workspace));
            }
            if (fact.sources().isEmpty()) {
                Support.standAlone(workspace, equal);
            }
            return PutRules.put(workspace, RecordKey.of(equal.id()), fact, false);
        }
        if (correction != null && (replaced == null || startsBefore(replaced, workspace))) {
            Instant start = Facts.start(fact);
            boolean later =
                    start != null && start.isAfter(requireNonNullElse(correction.validFrom(), correction.createdAt()));
            return later ? supersede(workspace, correction) : Written.of(Written.Outcome.OUTDATED, correction.id());
        }
        if (replaced != null && !startsBefore(replaced, workspace)) {
            return supersede(workspace, replaced);
        }
        // What it would replace is the newer of the two, so this one is history: true until that one began.
        boolean isHistory = replaced != null && fact.validUntil() == null;
        Fact stored = isHistory
                ? fact.withValidUntil(requireNonNull(requireNonNull(replaced).validFrom()))
                : fact;
        return PutRules.put(workspace, freeKey(workspace), stored, false);
    }

    private Written supersede(Workspace workspace, MemoryRecord head) {
        Instant start = start(workspace);
        Instant until = fact.validUntil();
        boolean endedAlready = until != null && until.isBefore(start);
        return PutRules.put(
                workspace, RecordKey.of(head.id()), endedAlready ? fact : fact.withValidFrom(start), !endedAlready);
    }

    private Instant start(Workspace workspace) {
        return requireNonNullElse(Facts.start(fact), workspace.now());
    }

    private boolean startsBefore(MemoryRecord record, Workspace workspace) {
        return record.validFrom() != null && start(workspace).isBefore(record.validFrom());
    }

    /** Subjects that differ only outside ASCII share a key; the second gets its subject's hash added. */
    private RecordKey freeKey(Workspace workspace) {
        RecordKey free = key;
        for (MemoryRecord head = workspace.head(free);
                head != null && (head.isEpisode() || !head.isLapsed(workspace.now()));
                head = workspace.head(free)) {
            free = new RecordKey(
                    key.scope(), key.storedKey() + "-" + hash(free.equals(key) ? fact.subject() : free.storedKey()));
        }
        return free;
    }

    /** Never an observation: a fact that was merged into one would be deleted with it. */
    private static @Nullable MemoryRecord knowledgeAt(Workspace workspace, RecordKey key) {
        MemoryRecord head = workspace.head(key);
        return head == null || !head.isStated() || head.isLapsed(workspace.now()) ? null : head;
    }

    private static String label(String subject) {
        var label = new StringBuilder();
        subject.codePoints()
                .limit(SUBJECT_LENGTH)
                .forEach(c -> label.append(c < 128 && (Character.isLetterOrDigit(c) || c == '_') ? (char) c : '-'));
        return subject.isEmpty() ? "fact" : label.toString();
    }

    private static String hash(String text) {
        return Text.sha256(text).substring(0, HASH_LENGTH);
    }
}
