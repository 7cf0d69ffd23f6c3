package dev.hotmemory.store.internal.pipeline;

import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What the writes of one flush see and change: a snapshot, with the effect of the writes before them.
 *
 * <p>Asking for something that was not read answers "none" and makes the flush read it and plan again, so a write can
 * follow references without knowing them in advance.
 */
public final class Workspace {
    private final Lookup read;
    private final Snapshot snapshot;
    private final Set<Slot> stale;
    private final KnownVectors vectors;
    private final Cascade cascade;
    private final Instant now;

    private final Lookup missed = Lookup.forCommit();
    private final Map<RecordKey, List<Row>> storedRows = new HashMap<>();
    private final Map<StateKey, State> storedStates = new HashMap<>();
    private final Map<RecordKey, Chain> chains = new LinkedHashMap<>();
    private final Map<StateKey, Optional<String>> states = new LinkedHashMap<>();
    private final List<Scope> erasures = new ArrayList<>();
    private final List<String> unembedded = new ArrayList<>();
    private final List<Runnable> undo = new ArrayList<>();
    private final List<Touch> touches = new ArrayList<>();

    private final AtomicLong erased = new AtomicLong();
    private final KeyIndex<Fingerprint> twins = new KeyIndex<>(Workspace::fingerprint, this::knownRows);
    private final KeyIndex<RecordKey> citations = new KeyIndex<>(Workspace::citedKeys, this::knownRows);

    private @Nullable Journal journal;

    /** A change that the write being planned has made to a key. */
    private record Touch(RecordKey key, @Nullable MemoryRecord headBefore) {}

    /** Thrown through a write that touches what another writer has changed since the snapshot. */
    static final class Stale extends RuntimeException {
        private static final long serialVersionUID = 1;

        Stale() {
            super(null, null, false, false);
        }
    }

    Workspace(Lookup read, Snapshot snapshot, Set<Slot> stale, KnownVectors vectors, Cascade cascade, Instant now) {
        this.read = read;
        this.snapshot = snapshot;
        this.stale = stale;
        this.vectors = vectors;
        this.cascade = cascade;
        this.now = now;
        Map<RecordKey, TreeMap<Long, Row>> byKey = new HashMap<>();
        for (Row row : snapshot.rows()) {
            byKey.computeIfAbsent(row.key(), key -> new TreeMap<>()).put(Chain.revision(row), row);
            vectors.learn(row);
        }
        byKey.forEach((key, rows) -> storedRows.put(key, List.copyOf(rows.values())));
        snapshot.states().forEach(state -> storedStates.put(state.key(), state));
    }

    /** The one reading of the clock that the whole flush shares. */
    public Instant now() {
        return now;
    }

    /** The current revision, lapsed or not. */
    public @Nullable MemoryRecord head(RecordKey key) {
        return chain(key).headRecord();
    }

    /** Every revision, rising. */
    public List<MemoryRecord> history(RecordKey key) {
        if (!read.histories().contains(key)) {
            missed.histories().add(key);
        }
        return chain(key).rows().stream().map(Row::record).toList();
    }

    /** The revisions, superseded ones too, that have this subject and content. */
    public List<MemoryRecord> twins(Fingerprint fingerprint) {
        if (!read.twins().contains(fingerprint)) {
            missed.twins().add(fingerprint);
        }
        return twins.keysWith(fingerprint).stream()
                .flatMap(key -> chain(key).rows().stream())
                .map(Row::record)
                .filter(record -> twins.has(record, fingerprint))
                .toList();
    }

    /** The current records of the key's scope that have a revision of it among their sources. */
    public List<MemoryRecord> citing(RecordKey cited) {
        if (!read.cited().contains(cited)) {
            missed.cited().add(cited);
        }
        return citations.keysWith(cited).stream()
                .map(this::head)
                .filter(head -> head != null && citations.has(head, cited))
                .toList();
    }

    /** Stores a key's next revision, or replaces one that it has. Its text is embedded unless a vector for it is known. */
    public void put(MemoryRecord record) {
        put(Row.of(record));
    }

    /** Like {@link #put(MemoryRecord)}, with the vectors that the row brings. */
    public void put(Row row) {
        RecordKey key = row.key();
        Chain chain = chain(key);
        unembedded.addAll(vectors.missing(row));
        touches.add(new Touch(key, chain.headRecord()));
        set(chains, key, chain.with(row));
        twins.add(row);
        citations.add(row);
        if (journal != null && !row.record().equals(chain.headRecord())) {
            journal.stored(row);
        }
    }

    /** Stores the current revision again if it lacks a vector, as after a commit that landed in part. */
    public void repair(RecordKey key) {
        Row head = chain(key).head();
        if (head != null && vectors.isIncomplete(head)) {
            put(head.record());
        }
    }

    /** Removes every revision, and returns their ids. */
    public List<RecordId> delete(RecordKey key) {
        MemoryRecord head = head(key);
        if (head == null) {
            return List.of();
        }
        touches.add(new Touch(key, head));
        set(chains, key, chain(key).delete());
        List<RecordId> revisions =
                LongStream.rangeClosed(1, head.revision()).mapToObj(key::at).toList();
        if (journal != null) {
            journal.deleted(key, revisions);
        }
        return revisions;
    }

    /** The entry's value. The commit holds only if no other writer changes it. */
    public @Nullable String state(StateKey key) {
        requireFresh(key);
        if (!read.states().contains(key)) {
            missed.states().add(key);
        }
        return states.computeIfAbsent(key, this::storedValue).orElse(null);
    }

    /** Sets the entry, or with null removes it. */
    public void putState(StateKey key, @Nullable String value) {
        if (!Objects.equals(state(key), value)) {
            set(states, key, Optional.ofNullable(value));
        }
    }

    /** The count is there once the commit is. */
    LongSupplier erase(Scope scope) {
        erasures.add(scope);
        return erased::get;
    }

    /** Plans one write, and takes back its changes if it throws. */
    <T> T attempt(Write<T> write, @Nullable Journal journal) {
        this.journal = journal;
        undo.clear();
        touches.clear();
        int texts = unembedded.size();
        try {
            T answer = write.plan(this);
            for (Touch touch : List.copyOf(touches)) {
                cascade.follow(this, touch.headBefore(), head(touch.key()));
            }
            return answer;
        } catch (RuntimeException e) {
            for (int i = undo.size() - 1; i >= 0; i--) {
                undo.get(i).run();
            }
            unembedded.subList(texts, unembedded.size()).clear();
            throw e;
        }
    }

    Lookup missed() {
        return missed;
    }

    Set<String> unembedded() {
        return new LinkedHashSet<>(unembedded);
    }

    /** Empty if nothing changes. */
    Optional<Commit> toCommit() {
        List<Commit.KeyChange> keys = new ArrayList<>(chains.size());
        chains.forEach((key, chain) -> {
            Commit.KeyChange change = chain.change(key, vectors::complete);
            if (change != null) {
                keys.add(change);
            }
        });
        List<Commit.StateChange> entries = states.entrySet().stream()
                .map(entry -> change(entry.getKey(), entry.getValue()))
                .toList();
        boolean idle = keys.isEmpty() && entries.stream().allMatch(Commit.Check.class::isInstance);
        return idle ? Optional.empty() : Optional.of(new Commit(erasures, keys, entries, snapshot.basis()));
    }

    void applied(Committed.Applied outcome) {
        erased.set(outcome.erased());
    }

    private Commit.StateChange change(StateKey key, Optional<String> value) {
        State stored = storedStates.get(key);
        long version = stored == null ? 0 : stored.version();
        // An entry that an erasure has read is one that it spares, so it is written again.
        if (value.equals(storedValue(key)) && (erasures.isEmpty() || value.isEmpty())) {
            return new Commit.Check(key, version);
        }
        // A random version cannot come back after a delete, as a count would.
        return value.isEmpty()
                ? new Commit.Delete(key, version)
                : new Commit.Put(
                        new State(key, ThreadLocalRandom.current().nextLong(1, Long.MAX_VALUE), value.get()), version);
    }

    private Optional<String> storedValue(StateKey key) {
        return Optional.ofNullable(storedStates.get(key)).map(State::value);
    }

    private Chain chain(RecordKey key) {
        requireFresh(key);
        Chain planned = chains.get(key);
        if (planned != null) {
            return planned;
        }
        List<Row> rows = storedRows.get(key);
        boolean hasHead = rows != null && rows.get(rows.size() - 1).record().isCurrent();
        if (!hasHead && !read.heads().contains(key) && !read.histories().contains(key)) {
            missed.heads().add(key);
        }
        return rows == null ? Chain.ABSENT : Chain.of(rows);
    }

    private void requireFresh(Slot slot) {
        if (!stale.isEmpty() && stale.contains(slot)) {
            throw new Stale();
        }
    }

    private <K, V> void set(Map<K, V> map, K key, V value) {
        V before = map.put(key, value);
        undo.add(() -> map.compute(key, (same, after) -> before));
    }

    private Stream<Row> knownRows() {
        return Stream.concat(
                snapshot.rows().stream(), chains.values().stream().flatMap(chain -> chain.rows().stream()));
    }

    private static Stream<Fingerprint> fingerprint(MemoryRecord record) {
        return record.isEpisode() ? Stream.empty() : Stream.of(Fingerprint.of(record));
    }

    private static Stream<RecordKey> citedKeys(MemoryRecord record) {
        return record.cited().map(RecordKey::of);
    }
}
