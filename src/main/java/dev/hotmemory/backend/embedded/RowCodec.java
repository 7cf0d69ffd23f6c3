package dev.hotmemory.backend.embedded;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.backend.internal.Micros;
import dev.hotmemory.internal.text.Floats;
import dev.hotmemory.internal.text.Json;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The stored form of records and vectors. One blob crosses into SQLite many times faster than twenty columns. */
final class RowCodec {
    /** In the order of their stored numbers. */
    private static final List<Kind> KINDS = List.of(Kind.FACT, Kind.PROFILE, Kind.PROCEDURE, Kind.EPISODE);

    private RowCodec() {}

    static byte[] encode(MemoryRecord record) {
        var out = new Bytes(160 + record.content().length());
        putText(out, record.scope().path());
        putText(out, record.id().storedKey());
        out.addVarying(record.revision()).add(number(record.kind()));
        putText(out, record.subject());
        putText(out, record.content());
        putTexts(out, record.cues());
        putText(out, Json.write(record.payload()));
        putTexts(out, record.tags());
        putTexts(out, record.sources());
        putText(out, record.actor());
        putTime(out, record.createdAt());
        putTime(out, record.observedAt());
        putTime(out, record.validFrom());
        putTime(out, record.validUntil());
        putTime(out, record.expiredAt());
        RecordId next = record.supersededBy();
        out.addVarying(next == null ? 0 : next.revision());
        putTime(out, record.forgetAfter());
        putText(out, record.forgetReason());
        return out.toArray();
    }

    static MemoryRecord decode(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        try {
            var id = new RecordId(Scope.ofPath(text(in)), text(in), varying(in));
            return new MemoryRecord(
                    id,
                    kind(in.get()),
                    text(in),
                    text(in),
                    texts(in),
                    Json.read(text(in)),
                    texts(in),
                    texts(in),
                    text(in),
                    requireNonNull(time(in)),
                    time(in),
                    time(in),
                    time(in),
                    time(in),
                    successor(id, varying(in)),
                    time(in),
                    text(in));
        } catch (RuntimeException e) {
            throw Failures.damaged(e);
        }
    }

    static byte @Nullable [] encodeVector(float @Nullable [] vector) {
        return vector == null ? null : Floats.toBytes(vector);
    }

    static float @Nullable [] decodeVector(byte @Nullable [] bytes) {
        return bytes == null ? null : Floats.of(bytes);
    }

    static int number(Kind kind) {
        return KINDS.indexOf(kind);
    }

    static Kind kind(int number) {
        return KINDS.get(number);
    }

    private static void putText(Bytes out, String text) {
        byte[] bytes = Bytes.utf8(text);
        out.addVarying(bytes.length).add(bytes);
    }

    private static void putTexts(Bytes out, List<String> texts) {
        out.addVarying(texts.size());
        texts.forEach(text -> putText(out, text));
    }

    private static void putTime(Bytes out, @Nullable Instant time) {
        if (time == null) {
            out.add(0);
        } else {
            out.add(1).addLong(Micros.of(time));
        }
    }

    private static long varying(ByteBuffer in) {
        long value = 0;
        for (int shift = 0; ; shift += 7) {
            byte next = in.get();
            value |= (next & 0x7fL) << shift;
            if (next >= 0) {
                return value;
            }
        }
    }

    private static String text(ByteBuffer in) {
        int length = (int) varying(in);
        int start = in.position();
        in.position(start + length);
        return length == 0 ? "" : new String(in.array(), in.arrayOffset() + start, length, StandardCharsets.UTF_8);
    }

    private static List<String> texts(ByteBuffer in) {
        long count = varying(in);
        if (count == 0) {
            return List.of();
        }
        List<String> texts = new ArrayList<>();
        while (texts.size() < count) {
            texts.add(text(in));
        }
        return texts;
    }

    private static @Nullable Instant time(ByteBuffer in) {
        return in.get() == 0 ? null : Micros.instant(in.getLong());
    }

    private static @Nullable RecordId successor(RecordId id, long revision) {
        return revision == 0 ? null : id.withRevision(revision);
    }
}
