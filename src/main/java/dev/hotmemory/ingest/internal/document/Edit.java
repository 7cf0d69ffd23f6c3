package dev.hotmemory.ingest.internal.document;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.Fingerprint;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.store.internal.rules.Revisions;
import dev.hotmemory.store.internal.rules.Support;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Plans a delta's chunks, facts and manifest in a workspace. */
final class Edit {
    private static final int LONG_LOOKAHEAD = 1024;

    /** A fact that every chunk states cites only the first so many. The manifest knows the rest. */
    private static final int MAX_CITATIONS = 256;

    private final Workspace workspace;
    private final Delta delta;
    private final Version version;
    private final List<String> tags;

    /** By a fact's digest, the ids of the new version's chunks that state it. */
    private final Map<Long, Set<String>> citations = new HashMap<>();

    private final Set<Long> statedBefore = new HashSet<>();

    /** The episodes that give up their keys, by index. */
    private final Map<Integer, MemoryRecord> displaced = new HashMap<>();

    private final Map<String, Integer> indexOfHash = new HashMap<>();
    private final List<RecordId> retired = new ArrayList<>();
    private final List<Integer> touched;
    private int extent;

    Edit(Workspace workspace, Delta delta, List<String> tags) {
        this.workspace = workspace;
        this.delta = delta;
        this.version = delta.version;
        this.tags = tags;
        this.touched = new ArrayList<>(delta.touched(tags));
    }

    /** Facts are retired before the new ones are remembered, so that a new one does not become the correction of an old. */
    Loaded plan(String watermark) {
        findLeftovers();
        collectCitations();
        Set<RecordKey> affected = new LinkedHashSet<>();
        for (int index : touched) {
            statedAround(delta, index).forEach(affected::add);
            workspace.citing(delta.key(index)).stream()
                    .filter(MemoryRecord::isStated)
                    .forEach(fact -> affected.add(RecordKey.of(fact.id())));
            MemoryRecord head = workspace.head(delta.key(index));
            delta.requireFree(index, head);
            if (head != null && delta.owns(index, head) && !delta.stays(index)) {
                displaced.put(index, head);
            }
        }
        affected.forEach(key -> retired.addAll(Support.revise(workspace, key, this::sourcesOf, true)));
        storeChunks();
        Map<Long, Written> written = rememberFacts();
        List<Manifest.Entry> entries = IntStream.range(0, version.size())
                .mapToObj(i -> entry(i, written))
                .toList();
        Manifest.replace(workspace, version.keys, delta.offset, delta.offset + delta.entries.size(), entries);
        return delta.result(watermark, List.copyOf(written.values()), retired);
    }

    /** The keys of the facts of the chunk that was at the index, and of the one that moves there. */
    static Stream<RecordKey> statedAround(Delta delta, int index) {
        return IntStream.of(index, index < delta.version.size() ? delta.origin(index) : -1)
                .filter(i -> i >= 0 && i < delta.entries.size())
                .mapToObj(delta.entries::get)
                .flatMap(entry -> entry.facts().stream())
                .map(fact -> new RecordKey(delta.version.keys.scope(), fact.storedKey()));
    }

    /** Chunks past the end, which a longer version left when it landed in part. */
    private void findLeftovers() {
        extent = Math.max(delta.entries.size(), version.size());
        int end = extent + Delta.LOOKAHEAD;
        for (int index = extent; index < end; index++) {
            MemoryRecord head = workspace.head(delta.key(index));
            if (head != null && version.keys.hasMarked(head)) {
                extent = index + 1;
                end = Math.min(extent + LONG_LOOKAHEAD, Chunker.MAX_CHUNKS - delta.offset);
                if (index >= version.size() + Delta.LOOKAHEAD) {
                    touched.add(index);
                }
            }
        }
    }

    private void collectCitations() {
        delta.entries.forEach(entry -> entry.facts().forEach(fact -> statedBefore.add(fact.digest())));
        for (int i = 0; i < version.size(); i++) {
            indexOfHash.putIfAbsent(version.hashes.get(i), i);
            List<KeyedFact> extracted = version.facts.get(version.hashes.get(i));
            Stream<Long> digests = extracted == null
                    ? carried(i).facts().stream().map(Manifest.Stated::digest)
                    : extracted.stream().map(fact -> fact.fingerprint().digest());
            String id = delta.id(i).toString();
            digests.map(digest -> citations.computeIfAbsent(digest, first -> new LinkedHashSet<>()))
                    .filter(ids -> ids.size() < MAX_CITATIONS)
                    .forEach(ids -> ids.add(id));
        }
    }

    /** The document's own facts get their citations from the manifest, so that planning this twice moves nothing twice. */
    private Optional<List<String>> sourcesOf(MemoryRecord revision) {
        if (!revision.isStated() || revision.sources().stream().allMatch(source -> indexIn(source) < 0)) {
            return Optional.of(revision.sources());
        }
        long digest = Fingerprint.of(revision).digest();
        boolean own = citations.containsKey(digest) || statedBefore.contains(digest);
        Set<String> sources = new LinkedHashSet<>();
        for (String source : revision.sources()) {
            int index = indexIn(source);
            if (index < 0) {
                sources.add(source);
            } else {
                sources.addAll(own ? citations.getOrDefault(digest, Set.of()) : followed(source, index));
            }
        }
        boolean corrected = !own && revision.revision() > 1;
        return sources.isEmpty() && !corrected ? Optional.empty() : Optional.of(List.copyOf(sources));
    }

    /** Where the text is now that someone else's fact cites. */
    private Set<String> followed(String source, int index) {
        if (delta.stays(index)) {
            return Set.of(source);
        }
        MemoryRecord cited = displaced.get(index);
        Integer now = cited == null ? null : indexOfHash.get(Version.hash(cited.content()));
        return now == null ? Set.of() : Set.of(delta.id(now).toString());
    }

    /** The index of the chunk that a source names, or -1 if it names none that this edit covers. */
    private int indexIn(String source) {
        int index = version.keys.numberIn(source) - delta.offset - 1;
        return index >= 0 && index < extent ? index : -1;
    }

    private void storeChunks() {
        displaced.keySet().forEach(index -> workspace.delete(delta.key(index)));
        for (int index : touched) {
            if (index >= version.size() || version.isBlank(index)) {
                continue;
            }
            String text = version.texts.get(index);
            MemoryRecord head = workspace.head(delta.key(index));
            if (head != null && version.keys.hasMarked(head) && head.tags().equals(tags)) {
                workspace.repair(delta.key(index));
                continue;
            }
            MemoryRecord before = head == null ? displaced.get(delta.origin(index)) : head;
            Fact episode = version.episode.withContent(text).withTags(tags);
            if (before != null && before.content().equals(text)) {
                Instant observed = before.observedAt();
                episode = episode.withActor(before.actor()).without(Fact.Field.OBSERVED_AT);
                episode = observed == null ? episode : episode.withObservedAt(observed);
            }
            MemoryRecord chunk = head == null
                    ? Revisions.fresh(delta.key(index).at(1), episode, workspace.now())
                    : Revisions.fresh(head.id(), episode, head.createdAt());
            workspace.put(new Row(chunk, version.vectors.get(version.hashes.get(index)), null));
        }
    }

    /** A fact that several chunks state is remembered once, citing them all. */
    private Map<Long, Written> rememberFacts() {
        Map<Long, Written> written = new LinkedHashMap<>();
        for (String hash : version.hashes) {
            for (KeyedFact fact : version.facts.getOrDefault(hash, List.of())) {
                written.computeIfAbsent(
                        fact.fingerprint().digest(),
                        digest -> fact.citing(requireNonNull(citations.get(digest)))
                                .remember(workspace));
            }
        }
        return written;
    }

    private Manifest.Entry entry(int index, Map<Long, Written> written) {
        List<KeyedFact> extracted = version.facts.get(version.hashes.get(index));
        if (extracted == null) {
            return carried(index);
        }
        return new Manifest.Entry(
                version.hashes.get(index),
                true,
                extracted.stream()
                        .map(fact -> fact.fingerprint().digest())
                        .distinct()
                        .map(digest -> new Manifest.Stated(
                                digest, requireNonNull(written.get(digest)).id().storedKey()))
                        .toList());
    }

    private Manifest.Entry carried(int index) {
        int origin = delta.origin(index);
        return origin < 0 ? new Manifest.Entry(version.hashes.get(index), false, List.of()) : delta.entries.get(origin);
    }
}
