package dev.hotmemory.value;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Json;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Something to remember. Only the content is required; {@link MemoryRecord} says what the fields mean. A fact is
 * checked when it is written, so that a bad one in a stream is refused alone.
 */
public final class Fact {
    /** The optional fields. Writing equal content again changes only those that were set. */
    public enum Field {
        KIND,
        SUBJECT,
        CUES,
        PAYLOAD,
        TAGS,
        ENTITIES,
        SOURCES,
        ACTOR,
        OBSERVED_AT,
        VALID_FROM,
        VALID_UNTIL,
        FORGET_AFTER,
        FORGET_REASON,
        REPLACES
    }

    private static final EnumMap<Field, Object> NONE = new EnumMap<>(Field.class);

    private final String content;
    private final EnumMap<Field, Object> fields;

    private Fact(String content, EnumMap<Field, Object> fields) {
        this.content = requireNonNull(content, "content");
        this.fields = fields;
    }

    public static Fact of(String content) {
        return new Fact(content, NONE);
    }

    public Fact withContent(String content) {
        return new Fact(content, fields);
    }

    /** The default is {@link Kind#FACT}. */
    public Fact withKind(Kind kind) {
        return with(Field.KIND, kind);
    }

    public Fact withSubject(String subject) {
        return with(Field.SUBJECT, subject);
    }

    public Fact withCues(String... cues) {
        return withCues(List.of(cues));
    }

    public Fact withCues(List<String> cues) {
        return with(Field.CUES, List.copyOf(cues));
    }

    /** Copies maps, collections, strings, numbers, booleans and nulls. Throws {@link RefusedException} for anything else. */
    public Fact withPayload(Map<String, ?> payload) {
        return with(Field.PAYLOAD, Json.copyOf(payload));
    }

    public Fact withTags(String... tags) {
        return withTags(List.of(tags));
    }

    public Fact withTags(List<String> tags) {
        return with(Field.TAGS, List.copyOf(tags));
    }

    /** The people, places and things that it is about. They are stored as tags: see {@link Tags#entity}. */
    public Fact withEntities(String... entities) {
        return withEntities(List.of(entities));
    }

    public Fact withEntities(List<String> entities) {
        return with(Field.ENTITIES, List.copyOf(entities));
    }

    public Fact withSources(String... sources) {
        return withSources(List.of(sources));
    }

    public Fact withSources(List<String> sources) {
        return with(Field.SOURCES, List.copyOf(sources));
    }

    public Fact withActor(String actor) {
        return with(Field.ACTOR, actor);
    }

    /** Also the default of {@link #withValidFrom}. */
    public Fact withObservedAt(Instant time) {
        return with(Field.OBSERVED_AT, time);
    }

    public Fact withValidFrom(Instant time) {
        return with(Field.VALID_FROM, time);
    }

    public Fact withValidUntil(Instant time) {
        return with(Field.VALID_UNTIL, time);
    }

    public Fact withForgetAfter(Instant time) {
        return with(Field.FORGET_AFTER, time);
    }

    /** Needs {@link #withForgetAfter}. */
    public Fact withForgetReason(String reason) {
        return with(Field.FORGET_REASON, reason);
    }

    /** Names a record of the same scope that this fact corrects: remembering the fact then supersedes that record. */
    public Fact withReplaces(RecordId record) {
        return with(Field.REPLACES, record);
    }

    /** This fact without one of its optional fields. */
    public Fact without(Field field) {
        var copy = fields.clone();
        copy.remove(field);
        return new Fact(content, copy);
    }

    public boolean isSet(Field field) {
        return fields.containsKey(field);
    }

    public String content() {
        return content;
    }

    public Kind kind() {
        return get(Field.KIND, Kind.FACT);
    }

    public String subject() {
        return get(Field.SUBJECT, "");
    }

    public List<String> cues() {
        return get(Field.CUES, List.of());
    }

    public Map<String, Object> payload() {
        return get(Field.PAYLOAD, Map.of());
    }

    public List<String> tags() {
        return get(Field.TAGS, List.of());
    }

    public List<String> entities() {
        return get(Field.ENTITIES, List.of());
    }

    public List<String> sources() {
        return get(Field.SOURCES, List.of());
    }

    public String actor() {
        return get(Field.ACTOR, "");
    }

    public @Nullable Instant observedAt() {
        return (Instant) fields.get(Field.OBSERVED_AT);
    }

    public @Nullable Instant validFrom() {
        return (Instant) fields.get(Field.VALID_FROM);
    }

    public @Nullable Instant validUntil() {
        return (Instant) fields.get(Field.VALID_UNTIL);
    }

    public @Nullable Instant forgetAfter() {
        return (Instant) fields.get(Field.FORGET_AFTER);
    }

    public String forgetReason() {
        return get(Field.FORGET_REASON, "");
    }

    public @Nullable RecordId replaces() {
        return (RecordId) fields.get(Field.REPLACES);
    }

    private Fact with(Field field, Object value) {
        var copy = fields.clone();
        copy.put(field, requireNonNull(value, field.name()));
        return new Fact(content, copy);
    }

    @SuppressWarnings("unchecked") // Each field has one type, which its setter fixes.
    private <T> T get(Field field, T unset) {
        return (T) fields.getOrDefault(field, unset);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Fact fact && content.equals(fact.content) && fields.equals(fact.fields);
    }

    @Override
    public int hashCode() {
        return 31 * content.hashCode() + fields.hashCode();
    }

    @Override
    public String toString() {
        return "Fact" + fields.keySet();
    }
}
