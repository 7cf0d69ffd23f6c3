package dev.hotmemory.ingest.internal.document;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.ingest.StoredDocument;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Limits;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A document's state entries: a header, and in pages, each chunk's hash and facts. They land after the records, so they
 * alone show that a chunk was extracted, and a write that landed in part can be planned again from them.
 */
public final class Manifest {
    private static final int PAGE = 64;

    /** A fact that a chunk states. The digest tells its revisions from the corrections under the same key. */
    record Stated(long digest, String storedKey) {}

    /** One chunk. Its hash is empty if it is blank. */
    record Entry(String hash, boolean extracted, List<Stated> facts) {
        static final Entry NONE = new Entry("", false, List.of());
    }

    private Manifest() {}

    public static boolean holds(StateKey key) {
        return key.name().startsWith(DocumentKeys.HEADER_PREFIX) || key.name().startsWith(DocumentKeys.PAGE_PREFIX);
    }

    /** What storing the entry tells those who listen: that its document changed, if it is a header. */
    public static @Nullable Change changeOf(StateKey key) {
        if (!key.name().startsWith(DocumentKeys.HEADER_PREFIX)) {
            return null;
        }
        DocumentKeys keys = DocumentKeys.of(key);
        return new Change.DocumentEdited(keys.scope(), keys.name(), List.of(), List.of());
    }

    /** Throws unless the value is one that the entry could have. */
    public static void check(StateKey key, String value) {
        if (key.name().startsWith(DocumentKeys.PAGE_PREFIX)) {
            parsePage(value);
        } else {
            DocumentKeys keys = DocumentKeys.of(key);
            parseHeader(DocumentKeys.of(keys.scope(), keys.name()), value);
        }
    }

    static @Nullable StoredDocument header(DocumentKeys keys, Function<StateKey, @Nullable String> states) {
        String stored = states.apply(keys.header());
        return stored == null ? null : parseHeader(keys, stored);
    }

    static StoredDocument parseHeader(DocumentKeys keys, String stored) {
        Map<String, Object> fields = Json.read(stored);
        int chunks = as(Integer.class, fields.get("chunks"));
        RefusedException.require(chunks >= 0 && chunks <= Chunker.MAX_CHUNKS, "A document's state is malformed");
        return new StoredDocument(
                keys.scope(),
                keys.name(),
                as(String.class, fields.get("watermark")),
                as(String.class, fields.get("hash")),
                chunks,
                listOf(fields.get("tags"), tag -> as(String.class, tag)),
                Json.read(as(String.class, fields.get("metadata"))),
                Instant.parse(as(String.class, fields.get("updated_at"))));
    }

    static String format(StoredDocument header) {
        return entry(Map.of(
                "watermark", header.watermark(),
                "hash", header.contentHash(),
                "chunks", header.chunks(),
                "tags", header.tags(),
                "metadata", Json.write(header.metadata()),
                "updated_at", header.updatedAt().toString()));
    }

    /** The pages that hold the chunks after {@code offset}, up to {@code last}. */
    static List<StateKey> pages(DocumentKeys keys, int offset, int last) {
        return IntStream.range(offset / PAGE, (last + PAGE - 1) / PAGE)
                .mapToObj(keys::page)
                .toList();
    }

    /** The entries of the chunks after {@code offset}, up to {@code last}. */
    static List<Entry> entries(DocumentKeys keys, int offset, int last, Function<StateKey, @Nullable String> states) {
        List<Entry> entries = new ArrayList<>();
        for (StateKey key : pages(keys, offset, last)) {
            String stored = states.apply(key);
            List<Entry> page = stored == null ? List.of() : parsePage(stored);
            IntStream.range(0, PAGE).forEach(i -> entries.add(i < page.size() ? page.get(i) : Entry.NONE));
        }
        return last == offset ? List.of() : entries.subList(offset % PAGE, offset % PAGE + last - offset);
    }

    /** Puts the entries in place of those after {@code offset}, of which the last had the number {@code lastBefore}. */
    static void replace(Workspace workspace, DocumentKeys keys, int offset, int lastBefore, List<Entry> entries) {
        List<Entry> all = new ArrayList<>(entries(keys, offset - offset % PAGE, offset, workspace::state));
        all.addAll(entries);
        int start = 0;
        for (StateKey key : pages(keys, offset, Math.max(lastBefore, offset + entries.size()))) {
            workspace.putState(
                    key, start < all.size() ? format(all.subList(start, Math.min(all.size(), start + PAGE))) : null);
            start += PAGE;
        }
    }

    private static String format(List<Entry> page) {
        return entry(Map.of(
                "chunks",
                page.stream()
                        .map(entry -> List.of(
                                entry.hash(),
                                entry.extracted(),
                                entry.facts().stream()
                                        .map(fact -> Long.toHexString(fact.digest()) + "/" + fact.storedKey())
                                        .toList()))
                        .toList()));
    }

    private static List<Entry> parsePage(String stored) {
        return listOf(Json.read(stored).get("chunks"), chunk -> {
            List<?> fields = as(List.class, chunk);
            return new Entry(
                    as(String.class, fields.get(0)),
                    as(Boolean.class, fields.get(1)),
                    listOf(fields.get(2), Manifest::parseFact));
        });
    }

    private static Stated parseFact(Object stored) {
        String[] parts = as(String.class, stored).split("[/@]", -1);
        RefusedException.require(parts.length == 2 && !parts[1].isEmpty(), "A document's state is malformed");
        return new Stated(Long.parseUnsignedLong(parts[0], 16), parts[1]);
    }

    private static String entry(Map<String, ?> fields) {
        return Limits.requireBytes(
                Json.write(new TreeMap<>(fields)),
                Limits.TEXT_BYTES,
                "document's metadata, or its list of facts for 64 chunks,");
    }

    private static <T> List<T> listOf(@Nullable Object stored, Function<Object, T> parse) {
        List<?> items = as(List.class, stored);
        return items.stream().<T>map(parse).toList();
    }

    private static <T> T as(Class<T> type, @Nullable Object value) {
        RefusedException.require(type.isInstance(value), "A document's state is malformed");
        return type.cast(requireNonNull(value));
    }
}
