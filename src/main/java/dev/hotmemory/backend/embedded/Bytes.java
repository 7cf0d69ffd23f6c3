package dev.hotmemory.backend.embedded;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** Builds a byte string. Numbers are big-endian, so that byte order is their order. */
final class Bytes {
    private byte[] data;
    private int size;

    Bytes(int capacity) {
        data = new byte[capacity];
    }

    static byte[] utf8(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    /** The least string above all that start with {@code prefix}, which must not be all 0xFF. */
    static byte[] after(byte[] prefix) {
        int last = prefix.length - 1;
        while (prefix[last] == (byte) 0xff) {
            last--;
        }
        byte[] after = Arrays.copyOf(prefix, last + 1);
        after[last]++;
        return after;
    }

    /** The least string above this one. */
    static byte[] successor(byte[] string) {
        return Arrays.copyOf(string, string.length + 1);
    }

    Bytes add(int oneByte) {
        reserve(1);
        data[size++] = (byte) oneByte;
        return this;
    }

    Bytes add(byte[] bytes) {
        reserve(bytes.length);
        System.arraycopy(bytes, 0, data, size, bytes.length);
        size += bytes.length;
        return this;
    }

    Bytes add(String text) {
        return add(utf8(text));
    }

    Bytes addLong(long value) {
        reserve(Long.BYTES);
        ByteBuffer.wrap(data).putLong(size, value);
        size += Long.BYTES;
        return this;
    }

    /** Seven bits to a byte, lowest first; this one does not keep order. */
    Bytes addVarying(long value) {
        long rest = value;
        for (; (rest & ~0x7fL) != 0; rest >>>= 7) {
            add((int) rest | 0x80);
        }
        return add((int) rest);
    }

    byte[] toArray() {
        return Arrays.copyOf(data, size);
    }

    private void reserve(int more) {
        if (size + more > data.length) {
            data = Arrays.copyOf(data, Math.max(2 * data.length, size + more + 32));
        }
    }
}
