package dev.hotmemory.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.postgres.TestServer;
import dev.hotmemory.store.Store;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Scope;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * Kills a writing JVM at seeded random moments, and looks at what it left. {@code -Dkills=100} makes a long run, and
 * {@code -Dseed} another one.
 */
@Timeout(value = 30, unit = TimeUnit.MINUTES)
class KillTest {
    private static final int KILLS = Integer.getInteger("kills", 3);
    private static final int KILLS_PER_TENANT = 5;
    private static final Pattern VERSION = Pattern.compile("Version (\\d+)");

    private final Random random = new Random(Long.getLong("seed", 9));

    @Test
    void embeddedKeepsEveryAcknowledgedWriteWhole(@TempDir Path folder) throws Exception {
        killRepeatedly(List.of(folder.resolve("memory.db").toString()));
    }

    @Test
    void postgresKeepsEveryAcknowledgedWriteWhole() throws Exception {
        List<String> place = List.of(TestServer.url(), TestServer.newName());
        try {
            killRepeatedly(place);
        } finally {
            TestServer.dropSchema(place.get(1));
        }
    }

    /** Each victim carries on with the keys, the conversation and the document of the one before. */
    private void killRepeatedly(List<String> place) throws Exception {
        List<String> acknowledged = new ArrayList<>();
        for (int kill = 0; kill < KILLS; kill++) {
            if (kill % KILLS_PER_TENANT == 0) {
                acknowledged.clear();
            }
            String tenant = "tenant" + kill / KILLS_PER_TENANT;
            String[] arguments = Stream.concat(Stream.of(tenant, String.valueOf(kill * 1_000_000)), place.stream())
                    .toArray(String[]::new);
            try (var victim = new ChildJvm(Victim.class, arguments)) {
                List.of("put", "turn", "load").forEach(victim::awaitLine);
                Thread.sleep(random.nextInt(400));
                acknowledged.addAll(victim.kill());
            }
            Memory memory = Victim.open(place);
            try {
                Store store = memory.store();
                assertThat(new HashSet<>(Chains.receipts(store, Scope.of(tenant, "puts"))))
                        .containsAll(after("put ", acknowledged));
                checkTurns(store, Scope.of(tenant, "turns"), after("turn ", acknowledged));
                checkDocument(store, Scope.of(tenant, "documents"), after("load ", acknowledged));
            } finally {
                memory.close().block();
            }
        }
    }

    private static void checkTurns(Store store, Scope scope, List<String> acknowledged) {
        List<MemoryRecord> turns = store.list(scope, Filter.any().withKinds(Kind.EPISODE))
                .collectSortedList(
                        Comparator.comparing(turn -> turn.place().orElseThrow().number()))
                .block();
        assertThat(turns)
                .map(MemoryRecord::content)
                .containsSubsequence(acknowledged)
                .doesNotHaveDuplicates();
        assertThat(turns.get(turns.size() - 1).place().orElseThrow().number()).isEqualTo(turns.size());
    }

    private static void checkDocument(Store store, Scope scope, List<String> acknowledged) {
        List<MemoryRecord> records = store.list(scope).collectList().block();
        assertThat(records).filteredOn(MemoryRecord::isEpisode).hasSize(Victim.SECTIONS);
        assertThat(records).as("chunks and their facts").hasSize(2 * Victim.SECTIONS);
        int last = Integer.parseInt(acknowledged.get(acknowledged.size() - 1));
        assertThat(records.stream().map(KillTest::version).distinct())
                .singleElement()
                .isIn(last, last + 1);
    }

    private static int version(MemoryRecord record) {
        return Integer.parseInt(VERSION.matcher(record.content())
                .results()
                .findFirst()
                .orElseThrow()
                .group(1));
    }

    private static List<String> after(String prefix, List<String> lines) {
        return lines.stream()
                .filter(line -> line.startsWith(prefix))
                .map(line -> line.substring(prefix.length()))
                .toList();
    }
}
