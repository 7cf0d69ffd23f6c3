package dev.hotmemory.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Vectors;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Floats;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Limits;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/** One revision as a line of an export. Empty fields are left out. */
final class RecordLine {
    private RecordLine() {}

    static String format(Row row) {
        MemoryRecord record = row.record();
        Map<String, Object> line = Format.line("record");
        BiConsumer<String, @Nullable Object> add = (name, value) -> {
            if (value != null && !List.of("", List.of(), Map.of()).contains(value)) {
                line.put(name, value instanceof Instant || value instanceof RecordId ? value.toString() : value);
            }
        };
        add.accept("id", record.id());
        add.accept("kind", record.kind().label());
        add.accept("subject", record.subject());
        add.accept("content", record.content());
        add.accept("cues", record.cues());
        add.accept("payload", record.payload());
        add.accept("tags", record.tags());
        add.accept("sources", record.sources());
        add.accept("actor", record.actor());
        add.accept("created_at", record.createdAt());
        add.accept("observed_at", record.observedAt());
        add.accept("valid_from", record.validFrom());
        add.accept("valid_until", record.validUntil());
        add.accept("expired_at", record.expiredAt());
        add.accept("superseded_by", record.supersededBy());
        add.accept("forget_after", record.forgetAfter());
        add.accept("forget_reason", record.forgetReason());
        add.accept("vector", encode(row.vector()));
        add.accept("cue_vector", encode(row.cueVector()));
        return Json.write(line);
    }

    /** Checks the revision as a put would. {@code space} is the header's. */
    static Row read(Fields fields, @Nullable EmbeddingSpace space) {
        RecordId id = id(fields.text("id"));
        RecordId next = id.withRevision(id.revision() + 1);
        String supersededBy = fields.optionalText("superseded_by");
        RefusedException.require(
                supersededBy == null || supersededBy.equals(next.toString()),
                "A revision can only be superseded by the next of its key");
        Fact fact = Fact.of(fields.text("content"))
                .withKind(Kind.ofLabel(fields.text("kind")))
                .withSubject(requireNonNullElse(fields.optionalText("subject"), ""))
                .withCues(fields.texts("cues"))
                .withPayload(fields.object("payload"))
                .withTags(fields.texts("tags"))
                .withSources(fields.texts("sources"))
                .withActor(requireNonNullElse(fields.optionalText("actor"), ""))
                .withForgetReason(requireNonNullElse(fields.optionalText("forget_reason"), ""));
        fact = dated(fact, fields.time("valid_from"), Fact::withValidFrom);
        fact = dated(fact, fields.time("valid_until"), Fact::withValidUntil);
        fact = Facts.checked(dated(fact, fields.time("forget_after"), Fact::withForgetAfter));
        var record = new MemoryRecord(
                id,
                fact.kind(),
                fact.subject(),
                fact.content(),
                fact.cues(),
                fact.payload(),
                fact.tags(),
                fact.sources(),
                fact.actor(),
                Fields.required("created_at", fields.time("created_at")),
                fields.time("observed_at"),
                fact.validFrom(),
                fact.validUntil(),
                fields.time("expired_at"),
                supersededBy == null ? null : next,
                fact.forgetAfter(),
                fact.forgetReason());
        float[] cueVector = decode(fields, "cue_vector", space);
        return new Row(record, decode(fields, "vector", space), fact.cues().isEmpty() ? null : cueVector);
    }

    private static RecordId id(String text) {
        RecordId id = RecordId.parse(text)
                .filter(parsed -> parsed.revision() > 0 && parsed.revision() < Long.MAX_VALUE)
                .orElseThrow(() -> Fields.mustBe("id", "of the form scope/key@revision"));
        Limits.requireBytes(id.storedKey(), Limits.KEY_BYTES, "key");
        RecordId unused = RecordId.of(Format.checked(id.scope()), id.key(), id.revision()); // Refuses a bad key.
        return id;
    }

    private static Fact dated(Fact fact, @Nullable Instant time, BiFunction<Fact, Instant, Fact> with) {
        return time == null ? fact : with.apply(fact, time);
    }

    private static @Nullable String encode(float @Nullable [] vector) {
        return vector == null ? null : Base64.getEncoder().encodeToString(Floats.toBytes(vector));
    }

    private static float @Nullable [] decode(Fields fields, String name, @Nullable EmbeddingSpace space) {
        String text = fields.optionalText(name);
        if (text == null) {
            return null;
        }
        byte[] bytes;
        try {
            bytes = Base64.getDecoder().decode(text);
        } catch (IllegalArgumentException e) {
            throw Fields.mustBe(name, "Base64");
        }
        if (space == null || bytes.length != (long) space.dimensions() * Float.BYTES) {
            throw Fields.mustBe(name, "of the size that the header gives");
        }
        float[] vector = Floats.of(bytes);
        if (!Double.isFinite(Vectors.distance(vector, vector))) {
            throw Fields.mustBe(name, "finite and not zero");
        }
        return vector;
    }
}
