package dev.hotmemory.knowledge;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A named Markdown text.
 *
 * @param id of the record that holds it
 * @param query what is recalled to write it at each refresh; null for an authored page
 */
public record Page(
        RecordId id, String name, String content, @Nullable String query, Instant updatedAt) {
    private static final String KEY_PREFIX = Tags.PAGE + ":";
    private static final String QUERY = "hotmemory.query";
    private static final int SNIPPET_LENGTH = 280;

    /**
     * A page that was found by meaning.
     *
     * @param similarity the cosine of its name and content with the query, at most 1
     */
    public record Match(Page page, double similarity) {}

    public Scope scope() {
        return id.scope();
    }

    /** The first 280 code points of the content. */
    public String snippet() {
        return Text.head(content, SNIPPET_LENGTH);
    }

    static RecordKey key(Scope scope, String name) {
        RefusedException.require(!Text.isBlank(name), "A page cannot have a blank name");
        return RecordKey.of(scope, KEY_PREFIX + name);
    }

    /** What is stored. It is a record like any other, so the backend indexes it in the same write, on every path. */
    static Fact fact(String name, String content, @Nullable String query) {
        return Facts.checked(Fact.of(name + " " + content)
                .withKind(Kind.PROFILE)
                .withTags(Tags.PAGE)
                .withPayload(query == null ? Map.of() : Map.of(QUERY, query)));
    }

    static Page of(MemoryRecord record) {
        String name = record.key().substring(KEY_PREFIX.length());
        String text = record.content();
        return new Page(
                record.id(),
                name,
                text.startsWith(name + " ") ? text.substring(name.length() + 1) : text,
                record.payload().get(QUERY) instanceof String query ? query : null,
                record.createdAt());
    }

    @Override
    public String toString() {
        return "Page[revision " + id.revision() + ", " + content.length() + " chars]";
    }
}
