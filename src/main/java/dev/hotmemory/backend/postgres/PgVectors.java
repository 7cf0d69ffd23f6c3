package dev.hotmemory.backend.postgres;

import io.r2dbc.postgresql.codec.PostgresqlObjectId;
import io.r2dbc.postgresql.codec.Vector;
import io.r2dbc.spi.Parameters;
import io.r2dbc.spi.Statement;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Vectors on the wire. */
final class PgVectors {
    static final int MAX_DIMENSIONS = 16_000;

    private static final int SAFE_EXPONENT = 24;

    private PgVectors() {}

    /** Binds a {@code vector[]}; an element may be null. */
    static Statement bind(Statement statement, int index, List<float @Nullable []> vectors) {
        if (vectors.stream().allMatch(Objects::isNull)) {
            return bindText(statement, index, "{}");
        }
        Vector[] array = new Vector[vectors.size()];
        for (int i = 0; i < array.length; i++) {
            float[] vector = vectors.get(i);
            if (vector != null) {
                array[i] = Vector.of(inRange(vector));
            }
        }
        try {
            return statement.bind(index, array);
        } catch (IllegalArgumentException unknownType) {
            // The driver learns the type when it connects, so a connection older than the extension sends text.
            var text = new StringJoiner(",", "{", "}");
            for (Vector vector : array) {
                text.add(vector == null ? "NULL" : '"' + Arrays.toString(vector.getVector()) + '"');
            }
            return bindText(statement, index, text.toString());
        }
    }

    private static Statement bindText(Statement statement, int index, String text) {
        return statement.bind(index, Parameters.in(PostgresqlObjectId.UNSPECIFIED, text));
    }

    /** pgvector sums squares in 32 bits. Scaling by a power of two keeps them in range, and changes no cosine. */
    private static float[] inRange(float[] vector) {
        int largest = 0;
        for (float value : vector) {
            largest = Math.max(largest, Float.floatToRawIntBits(value) & Integer.MAX_VALUE);
        }
        int exponent = Math.getExponent(Float.intBitsToFloat(largest));
        if (Math.abs(exponent) <= SAFE_EXPONENT) {
            return vector;
        }
        float[] scaled = new float[vector.length];
        for (int i = 0; i < scaled.length; i++) {
            scaled[i] = Math.scalb(vector[i], -exponent);
        }
        return scaled;
    }

    /** Reads pgvector's binary form, in Base64: the size, two unused bytes, and the floats. */
    static float @Nullable [] read(JsonNode base64) {
        if (base64.isNull()) {
            return null;
        }
        var bytes =
                ByteBuffer.wrap(Base64.getDecoder().decode(base64.stringValue().replace("\n", "")));
        float[] vector = new float[bytes.getShort()];
        bytes.position(4).asFloatBuffer().get(vector);
        return vector;
    }
}
