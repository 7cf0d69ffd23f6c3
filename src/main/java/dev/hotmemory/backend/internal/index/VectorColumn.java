package dev.hotmemory.backend.internal.index;

import dev.hotmemory.backend.internal.Workers;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The quantized vectors of an index, in blocks that hold one array for each word, so that a scan works on many rows at
 * once. Only slots that have a vector take a row. One thread appends, and readers use a {@link #view()}.
 */
final class VectorColumn {
    private static final int BLOCK_ROWS = 4096;

    private List<int[][]> blocks = List.of();
    private int[] slots = new int[0];
    private float[] scales = new float[0];
    private float[] errors = new float[0];
    private int rows;
    private int width;
    private float maxError;

    /** Slots must rise. */
    void add(int slot, @Nullable Quantized vector) {
        if (vector == null || (rows > 0 && width != vector.packed().length)) {
            return;
        }
        int[] packed = vector.packed();
        width = packed.length;
        if (rows == slots.length) {
            int capacity = rows + rows / 2 + 8;
            slots = Arrays.copyOf(slots, capacity);
            scales = Arrays.copyOf(scales, capacity);
            errors = Arrays.copyOf(errors, capacity);
        }
        if (rows == capacity()) {
            grow();
        }
        int[][] block = blocks.get(rows / BLOCK_ROWS);
        for (int w = 0; w < packed.length; w++) {
            block[w][rows % BLOCK_ROWS] = packed[w];
        }
        slots[rows] = slot;
        scales[rows] = vector.scale();
        errors[rows] = vector.error();
        maxError = Math.max(maxError, vector.error());
        rows++;
    }

    /** Adds the vectors of {@code other} under their new slots, leaving out those whose new slot is negative. */
    void addAll(VectorColumn other, int[] newSlots) {
        var packed = new int[other.width];
        for (int row = 0; row < other.rows; row++) {
            if (newSlots[other.slots[row]] >= 0) {
                int[][] block = other.blocks.get(row / BLOCK_ROWS);
                for (int w = 0; w < packed.length; w++) {
                    packed[w] = block[w][row % BLOCK_ROWS];
                }
                add(newSlots[other.slots[row]], new Quantized(packed, other.scales[row], other.errors[row]));
            }
        }
    }

    /** Shares the arrays, and stays right for the rows that are there so far. */
    VectorColumn view() {
        var view = new VectorColumn();
        view.blocks = blocks;
        view.slots = slots;
        view.scales = scales;
        view.errors = errors;
        view.rows = rows;
        view.width = width;
        view.maxError = maxError;
        return view;
    }

    /** Approximate cosine distances by slot, NaN for a slot without a vector; null if no slot has one. */
    float @Nullable [] distances(Probe probe, int slotCount, Workers helpers) {
        if (rows == 0 || width != probe.width()) {
            return null;
        }
        var distances = new float[slotCount];
        if (rows < slotCount) {
            Arrays.fill(distances, Float.NaN);
        }
        helpers.share(blocks.size(), block -> {
            int first = block * BLOCK_ROWS;
            int[] products = probe.products(blocks.get(block), Math.min(BLOCK_ROWS, rows - first));
            for (int i = 0; i < products.length; i++) {
                float distance = 1 - (float) products[i] * scales[first + i] * probe.scale();
                distances[slots[first + i]] = distance < 0 ? 0 : distance > 2 ? 2 : distance;
            }
        });
        return distances;
    }

    /** How far off the distance of a slot that has a vector can be. */
    float error(int slot) {
        return errors[Arrays.binarySearch(slots, 0, rows, slot)];
    }

    float maxError() {
        return maxError;
    }

    long bytes() {
        return 12L * slots.length + width * (4L * capacity() + 24L * blocks.size());
    }

    private int capacity() {
        return blocks.isEmpty() ? 0 : (blocks.size() - 1) * BLOCK_ROWS + blocks.get(blocks.size() - 1)[0].length;
    }

    /** Lengthens the first block until it is whole, and from then on adds whole ones. Views keep what they have. */
    private void grow() {
        List<int[][]> grown = new ArrayList<>(blocks);
        int[][] old = rows > 0 && rows < BLOCK_ROWS ? grown.remove(0) : new int[width][0];
        int length = Math.min(BLOCK_ROWS, rows + rows / 2 + 16);
        grown.add(Stream.of(old).map(words -> Arrays.copyOf(words, length)).toArray(int[][]::new));
        blocks = grown;
    }
}
