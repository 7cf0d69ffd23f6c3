package dev.hotmemory.backend.embedded;

import static dev.hotmemory.backend.embedded.Fixtures.SCOPE;
import static dev.hotmemory.backend.embedded.Fixtures.adding;
import static dev.hotmemory.backend.embedded.Fixtures.list;
import static dev.hotmemory.backend.embedded.Fixtures.open;
import static dev.hotmemory.backend.embedded.Fixtures.opening;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.EmbeddingSpace;
import dev.hotmemory.backend.Opening;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.error.UnavailableException;
import dev.hotmemory.value.Scope;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Mono;
import reactor.test.StepVerifier;

@Timeout(60)
class OpeningTest {
    @TempDir
    Path folder;

    private Path file;

    @BeforeEach
    void nameTheFile() {
        file = folder.resolve("memory.db");
    }

    @Test
    void touchesNothingUntilItIsOpened() {
        EmbeddedBackend backend = EmbeddedBackend.at(file);
        Mono<Void> unsubscribed = backend.open(opening());
        backend.close().block();
        assertThat(folder).isEmptyDirectory();

        unsubscribed.then(backend.close()).block();
        assertThat(file).isNotEmptyFile();
    }

    @Test
    void createsItsFoldersAndTakesThePathLiterally() {
        file = folder.resolve("new folder").resolve("a%20b#c&mode=memory.db");
        fill();
        assertThat(file).isNotEmptyFile();
        assertStillFilled();
    }

    @Test
    void refusesASecondOpenerByAnyNameUntilTheFirstCloses() throws IOException {
        Path link = Files.createSymbolicLink(folder.resolve("link.db"), file);
        EmbeddedBackend first = open(link);
        EmbeddedBackend second = EmbeddedBackend.at(file);

        assertRefused(second, "already open");
        assertRefused(EmbeddedBackend.at(link), "already open");
        try (var other = new OtherProcess("open", link)) {
            assertThat(other.nextLine()).contains("RefusedException", "already open");
        }

        first.commit(adding(SCOPE, 0, 1, "tea"))
                .then(first.close())
                .then(second.open(opening()))
                .block();
        assertThat(list(second, SCOPE)).hasSize(1);
        second.close().block();
    }

    @Test
    void adoptsTheFirstEmbeddingSpaceAndRefusesAnother() {
        EmbeddedBackend backend = EmbeddedBackend.at(file);
        Function<EmbeddingSpace, Mono<Void>> visit = space ->
                backend.open(new Opening(space, new SimpleMeterRegistry())).then(backend.close());
        visit.apply(null)
                .then(visit.apply(new EmbeddingSpace("small", 3)))
                .then(visit.apply(null))
                .block();

        assertThatThrownBy(visit.apply(new EmbeddingSpace("large", 3))::block)
                .isInstanceOf(RefusedException.class)
                .hasMessageContainingAll("small", "large");
        StepVerifier.create(visit.apply(new EmbeddingSpace("small", 3))).verifyComplete();
    }

    @Test
    void leavesAForeignFileAsItIs() throws IOException {
        Files.writeString(file, "My notes");
        assertRefusedAndUntouched("not a hotmemory database");

        Files.delete(file);
        alter("PRAGMA journal_mode = WAL", "CREATE TABLE notes (text)");
        assertRefusedAndUntouched("not a hotmemory database");
    }

    @Test
    void leavesANewerFormatAsItIs() throws IOException {
        fill();
        alter("PRAGMA user_version = " + (Schema.FORMAT + 1));
        assertRefusedAndUntouched("Upgrade the library");
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 99, 5000, 1 << 16, -1, -(1 << 16)})
    void leavesATruncatedFileAsItIsAndOpensItOnceRestored(int length) throws IOException {
        fill();
        byte[] whole = Files.readAllBytes(file);
        Files.write(file, Arrays.copyOf(whole, Math.floorMod(length, whole.length)));
        assertRefusedAndUntouched("truncated");

        Files.write(file, whole);
        assertStillFilled();
    }

    @Test
    void opensABackupThatSqliteTookWhileItWasOpen() {
        EmbeddedBackend backend = open(file);
        backend.commit(adding(SCOPE, 0, 2000, "tea")).block();
        Path backup = folder.resolve("backup.db");
        alter("VACUUM INTO '" + backup + "'");
        backend.close().block();

        file = backup;
        assertStillFilled();
    }

    @Test
    void refusesAFolder() {
        assertRefused(EmbeddedBackend.at(folder), "not a file");
    }

    @Test
    void opensOnceItsFolderCanBeCreated() throws IOException {
        Path obstacle = Files.createFile(folder.resolve("data"));
        assertUnavailableUntil(
                EmbeddedBackend.at(obstacle.resolve("memory.db")),
                () -> obstacle.toFile().delete());
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "memory.db"})
    void opensOnceTheFolderOrTheFileIsWritable(String name) throws IOException {
        fill();
        Path locked = folder.resolve(name);
        assertThat(locked.toFile().setWritable(false)).isTrue();
        // Permissions bind root only without this capability.
        String[] launcher = Files.isWritable(locked)
                ? new String[] {"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}
                : new String[0];
        try (var other = new OtherProcess("open", file, launcher)) {
            assertThat(other.nextLine()).contains("UnavailableException", "for writing");
        }
        assertThat(locked.toFile().setWritable(true)).isTrue();
        try (var other = new OtherProcess("open", file, launcher)) {
            assertThat(other.nextLine()).isEqualTo("done");
        }
        assertStillFilled();
    }

    private static void assertUnavailableUntil(EmbeddedBackend backend, BooleanSupplier remedy) {
        assertThatThrownBy(backend.open(opening())::block)
                .isInstanceOf(UnavailableException.class)
                .hasMessageContaining("for writing");
        assertThat(remedy.getAsBoolean()).isTrue();
        StepVerifier.create(backend.open(opening()).then(backend.commit(adding(Scope.of("other"), 0, 1, "tea"))))
                .expectNext(new Committed.Applied(0))
                .verifyComplete();
        backend.close().block();
    }

    private void fill() {
        EmbeddedBackend backend = open(file);
        backend.commit(adding(SCOPE, 0, 2000, "tea")).then(backend.close()).block();
    }

    private void assertStillFilled() {
        EmbeddedBackend backend = open(file);
        assertThat(list(backend, SCOPE)).hasSize(2000);
        backend.close().block();
    }

    private void alter(String... statements) {
        try (Sql sql = Sql.connect(file.toString())) {
            Stream.of(statements).forEach(sql::run);
        }
    }

    private void assertRefusedAndUntouched(String message) throws IOException {
        byte[] before = Files.readAllBytes(file);
        assertRefused(EmbeddedBackend.at(file), message);
        assertThat(file).hasBinaryContent(before);
    }

    private static void assertRefused(EmbeddedBackend backend, String message) {
        assertThatThrownBy(backend.open(opening())::block)
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(message);
    }

    @Test
    void refusesAFileWithTwoNamesUntilOneIsRemoved() throws IOException {
        Path original = folder.resolve("original.db");
        EmbeddedBackend first = Fixtures.open(original);
        Path link = Files.createLink(folder.resolve("link.db"), original);

        assertThatThrownBy(() -> Fixtures.open(link))
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("hard links");

        first.commit(Fixtures.adding(Fixtures.SCOPE, 0, 1, "tea"))
                .then(first.close())
                .block();
        Files.delete(original);
        EmbeddedBackend second = Fixtures.open(link);
        assertThat(Fixtures.list(second, Fixtures.SCOPE)).hasSize(1);
        second.close().block();
    }
}
