package dev.hotmemory.backend.internal.index;

import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** For each key, the slots that have it, rising, each with a number. One thread appends while any number read. */
final class Postings<K> {
    private static final int BYTES_PER_KEY = 200;
    private static final int BYTES_PER_POSTING = 12;

    private final Map<K, Growing> lists = new ConcurrentHashMap<>();
    private long bytes;

    void add(K key, int slot, int value) {
        Growing list = lists.get(key);
        if (list == null) {
            list = new Growing();
            lists.put(key, list);
            bytes += BYTES_PER_KEY;
        }
        list.add(slot, value);
        bytes += BYTES_PER_POSTING;
    }

    /** The postings of a key among the first {@code slots} slots, which must have been published to this thread. */
    Run of(K key, int slots) {
        Growing list = lists.get(key);
        if (list == null) {
            return Run.EMPTY;
        }
        long[] postings = list.postings;
        return new Run(postings, Run.firstAtOrAfter(postings, postings.length, slots));
    }

    /** Fills this, which is empty, with the postings of {@code other} under their new slots, leaving out those whose new slot is negative. */
    void copy(Postings<K> other, int[] newSlots) {
        other.lists.forEach((key, old) -> {
            var run = new Run(old.postings, old.size);
            var list = new Growing();
            for (int i = 0; i < run.size(); i++) {
                if (newSlots[run.slot(i)] >= 0) {
                    list.add(newSlots[run.slot(i)], run.value(i));
                }
            }
            if (list.size > 0) {
                lists.put(key, list);
                bytes += BYTES_PER_KEY + (long) BYTES_PER_POSTING * list.size;
            }
        });
    }

    long bytes() {
        return bytes;
    }

    /** A posting has the inverted slot in its high half, so that the unused zeros at the end read as the highest slot. */
    private static final class Growing {
        private volatile long[] postings = new long[2];
        private int size;

        void add(int slot, int value) {
            long[] array = postings;
            if (size == array.length) {
                array = Arrays.copyOf(array, size + size / 2 + 1);
                postings = array;
            }
            array[size++] = (long) (Integer.MAX_VALUE - slot) << 32 | value;
        }
    }

    /** One key's postings. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Run(long[] postings, int size) {
        static final Run EMPTY = new Run(new long[0], 0);

        int slot(int i) {
            return slotOf(postings[i]);
        }

        int value(int i) {
            return (int) postings[i];
        }

        /** 0 if the slot is not among them. */
        int valueAt(int slot) {
            int i = firstAtOrAfter(postings, size, slot);
            return i < size && slot(i) == slot ? value(i) : 0;
        }

        private static int slotOf(long posting) {
            return Integer.MAX_VALUE - (int) (posting >>> 32);
        }

        private static int firstAtOrAfter(long[] postings, int size, int slot) {
            int low = 0;
            int high = size;
            while (low < high) {
                int middle = (low + high) >>> 1;
                if (slotOf(postings[middle]) < slot) {
                    low = middle + 1;
                } else {
                    high = middle;
                }
            }
            return low;
        }
    }
}
