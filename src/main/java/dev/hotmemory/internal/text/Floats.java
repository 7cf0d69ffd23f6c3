package dev.hotmemory.internal.text;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Vectors as little-endian 32-bit floats, the form of the embedded file, of exports and of OpenAI's API. */
public final class Floats {
    private Floats() {}

    public static byte[] toBytes(float[] vector) {
        ByteBuffer bytes = ByteBuffer.allocate(vector.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        bytes.asFloatBuffer().put(vector);
        return bytes.array();
    }

    public static float[] of(byte[] bytes) {
        var vector = new float[bytes.length / Float.BYTES];
        ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(vector);
        return vector;
    }
}
