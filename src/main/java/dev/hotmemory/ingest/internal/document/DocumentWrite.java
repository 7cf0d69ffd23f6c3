package dev.hotmemory.ingest.internal.document;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.Loaded;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.KeyedFact;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A document's chunks, facts, retirements and state, as one write. It answers empty, having written nothing, if it lost. */
final class DocumentWrite implements Write<Optional<Loaded>> {
    /** An append cannot lose, as it finds its place when its turn comes. */
    enum Mode {
        LOAD,
        APPEND,
        DELETE
    }

    private final Mode mode;
    private final Delta delta;
    private final Version version;
    private final List<Integer> touched;

    DocumentWrite(Mode mode, Delta delta) {
        this.mode = mode;
        this.delta = delta;
        this.version = delta.version;
        this.touched = delta.touched(version.episode.tags());
        tags(delta.stored);
    }

    /** Whether the store is as this write would leave it. */
    boolean isIdle() {
        StoredDocument stored = delta.stored;
        if (!touched.isEmpty() || stored == null) {
            return touched.isEmpty() && mode == Mode.DELETE;
        }
        return mode == Mode.APPEND || (mode == Mode.LOAD && describes(stored));
    }

    @Override
    public Scope scope() {
        return version.keys.scope();
    }

    @Override
    public List<Slot> claims() {
        Set<Slot> claims = new LinkedHashSet<>(List.of(version.keys.header()));
        touched.forEach(index -> claims.add(delta.key(index)));
        touched.forEach(index -> Edit.statedAround(delta, index).forEach(claims::add));
        version.extracted().flatMap(KeyedFact::claims).forEach(claims::add);
        return List.copyOf(claims);
    }

    @Override
    public void alsoRead(Lookup lookup) {
        int end = Math.max(delta.entries.size(), version.size());
        lookup.states().addAll(Manifest.pages(version.keys, delta.offset, delta.offset + end));
        IntStream.range(end, end + Delta.LOOKAHEAD)
                .forEach(index -> lookup.heads().add(delta.key(index)));
        for (int index : touched) {
            lookup.cited().add(delta.key(index));
            Edit.statedAround(delta, index).forEach(lookup.histories()::add);
            if (index < version.size() && delta.origin(index) >= 0) {
                lookup.heads().add(delta.key(delta.origin(index))); // For its vector.
            }
        }
        version.extracted().forEach(fact -> lookup.twins().add(fact.fingerprint()));
    }

    @Override
    public int records() {
        return touched.size() + (int) version.extracted().count();
    }

    @Override
    public long bytes() {
        return touched.stream()
                        .filter(index -> index < version.size())
                        .mapToLong(index -> version.texts.get(index).length())
                        .sum()
                + version.extracted()
                        .mapToLong(fact -> Facts.bytes(fact.fact()))
                        .sum();
    }

    @Override
    public Optional<Loaded> plan(Workspace workspace) {
        StoredDocument stored = Manifest.header(version.keys, workspace::state);
        boolean appends = mode == Mode.APPEND;
        if (!appends && !Version.watermarkOf(stored).equals(Version.watermarkOf(delta.stored))) {
            return Optional.empty();
        }
        Delta current = appends ? new Delta(version, stored, true, workspace::state, workspace::head) : delta;
        StoredDocument kept = appends ? stored : null;
        String hash = kept == null ? "" : kept.contentHash();
        for (String chunk : version.hashes) {
            hash = Version.hash(hash + chunk); // A chain, so that an append need not read what is before it.
        }
        var header = new StoredDocument(
                scope(),
                version.keys.name(),
                Long.toHexString(ThreadLocalRandom.current().nextLong()),
                hash,
                current.offset + version.size(),
                tags(stored),
                kept == null ? version.document.metadata() : kept.metadata(),
                workspace.now());
        workspace.putState(version.keys.header(), mode == Mode.DELETE ? null : Manifest.format(header));
        return Optional.of(new Edit(workspace, current, header.tags()).plan(header.watermark()));
    }

    @Override
    public @Nullable Change change(Optional<Loaded> answer, List<RecordId> written, List<RecordId> deleted) {
        return answer.isEmpty() ? null : new Change.DocumentEdited(scope(), version.keys.name(), written, deleted);
    }

    /** The tags that the chunks get. Refuses an append that brings other tags or metadata. */
    private List<String> tags(@Nullable StoredDocument stored) {
        if (mode != Mode.APPEND || stored == null) {
            return version.episode.tags();
        }
        RefusedException.require(
                (version.episode.tags().isEmpty() && version.document.metadata().isEmpty()) || describes(stored),
                "An append cannot change a document's tags or metadata");
        return stored.tags();
    }

    private boolean describes(StoredDocument stored) {
        return stored.tags().equals(version.episode.tags()) && stored.metadata().equals(version.document.metadata());
    }
}
