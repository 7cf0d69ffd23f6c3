package dev.hotmemory.backend.embedded;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EntrySetTest {
    private final Random random = new Random(5);

    @ParameterizedTest(name = "read after every {0} entries")
    @ValueSource(ints = {1, 40, 15_000})
    void findsWhatASortedSetFinds(int addsPerRead) {
        var set = new EntrySet();
        NavigableSet<byte[]> expected = new TreeSet<>(Arrays::compareUnsigned);
        for (int added = 1; added <= 30_000; added++) {
            byte[] entry = entry();
            set.add(entry);
            expected.add(entry);
            for (int read = 0; added % addsPerRead == 0 && read < addsPerRead; read++) {
                byte[] start = bound();
                byte[] end = bound();
                byte[] next = expected.ceiling(start);
                assertThat(set.first(start, end))
                        .isEqualTo(next != null && Arrays.compareUnsigned(next, end) < 0 ? next : null);
            }
        }
        assertThat(set.stream().toArray(byte[][]::new)).isDeepEqualTo(expected.toArray(byte[][]::new));
    }

    private byte[] entry() {
        String[] starts = {"Ka/\0", "Ka/b/\0", "Kab/\0", "K\u00e9/\0", "F\0", "F\u007f", "Nx"};
        return new Bytes(16)
                .add(starts[random.nextInt(starts.length)])
                .addLong(random.nextLong())
                .toArray();
    }

    private byte[] bound() {
        byte[] entry = entry();
        return Arrays.copyOf(entry, 1 + random.nextInt(entry.length));
    }
}
