package dev.hotmemory.backend.embedded;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The quantized vectors of an index by slot, in blocks that never move. One thread writes; readers use a {@link #view()}. */
final class VectorColumn {
    private static final int BLOCK_ROWS = 16;

    private int[] @Nullable [] blocks = new int[0][];
    private float[] scales = new float[0];
    private float[] errors = new float[0];
    private int width;
    private float maxError;
    private long bytes;

    void set(int slot, @Nullable Quantized vector) {
        if (vector == null || (width != 0 && width != vector.packed().length)) {
            return;
        }
        width = vector.packed().length;
        if (slot >= scales.length) {
            int count = 3 * (slot / BLOCK_ROWS) / 2 + 1;
            bytes += (count - blocks.length) * (8L + 2 * Float.BYTES * BLOCK_ROWS);
            blocks = Arrays.copyOf(blocks, count);
            scales = Arrays.copyOf(scales, count * BLOCK_ROWS);
            errors = Arrays.copyOf(errors, count * BLOCK_ROWS);
        }
        if (blocks[slot / BLOCK_ROWS] == null) {
            blocks[slot / BLOCK_ROWS] = new int[BLOCK_ROWS * width];
            bytes += 16L + (long) BLOCK_ROWS * width * Integer.BYTES;
        }
        System.arraycopy(vector.packed(), 0, blocks[slot / BLOCK_ROWS], slot % BLOCK_ROWS * width, width);
        scales[slot] = vector.scale();
        errors[slot] = vector.error();
        maxError = Math.max(maxError, vector.error());
    }

    @Nullable
    Quantized get(int slot) {
        if (!has(slot)) {
            return null;
        }
        int start = slot % BLOCK_ROWS * width;
        return new Quantized(
                Arrays.copyOfRange(blocks[slot / BLOCK_ROWS], start, start + width), scales[slot], errors[slot]);
    }

    /** Shares the arrays, and stays right for the slots that are set so far. */
    VectorColumn view() {
        var view = new VectorColumn();
        view.blocks = blocks;
        view.scales = scales;
        view.errors = errors;
        view.width = width;
        view.maxError = maxError;
        return view;
    }

    boolean isComparableTo(Probe probe) {
        return width == probe.width();
    }

    /** The approximate cosine distance, or NaN if the slot has no vector. */
    float distance(int slot, Probe probe) {
        if (!has(slot)) {
            return Float.NaN;
        }
        int dot = probe.dot(blocks[slot / BLOCK_ROWS], slot % BLOCK_ROWS * width);
        float distance = 1 - (float) dot * scales[slot] * probe.scale();
        return distance < 0 ? 0 : distance > 2 ? 2 : distance;
    }

    float error(int slot) {
        return errors[slot];
    }

    float maxError() {
        return maxError;
    }

    long bytes() {
        return bytes;
    }

    private boolean has(int slot) {
        return slot < scales.length && scales[slot] != 0;
    }
}
