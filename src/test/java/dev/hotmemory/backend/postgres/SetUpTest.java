package dev.hotmemory.backend.postgres;

import static dev.hotmemory.backend.postgres.Fixture.adding;
import static dev.hotmemory.backend.postgres.Fixture.keys;
import static dev.hotmemory.backend.postgres.Fixture.opening;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.Commit;
import dev.hotmemory.backend.Committed;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.value.Filter;
import io.r2dbc.pool.ConnectionPool;
import io.r2dbc.spi.ConnectionFactories;
import java.io.File;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import reactor.core.publisher.Flux;

@Timeout(60)
class SetUpTest {
    @RegisterExtension
    final Fixture postgres = new Fixture();

    @Test
    void replicasThatStartTogetherOnAnEmptyDatabaseAllOpen() {
        String url = postgres.newDatabase("");
        List<Backend> replicas =
                Stream.generate(() -> postgres.build(postgres.at(url))).limit(6).toList();
        Flux.fromIterable(replicas).flatMap(replica -> replica.open(opening(2))).blockLast();
        replicas.get(0).commit(adding("a")).block();
        assertThat(keys(replicas.get(5))).containsExactly("a");
    }

    @Test
    void applicationsPoolWorksAlthoughItIsOlderThanTheExtensionAndStaysOpen() {
        String url = postgres.newDatabase("").replace("r2dbc:", "r2dbc:pool:") + "?initialSize=1&maxSize=1";
        var pool = (ConnectionPool) ConnectionFactories.get(url);
        postgres.later(pool::dispose);
        pool.warmup().block();
        postgres.open(postgres.at(url));
        Backend backend = postgres.open(PostgresBackend.builderOn(pool).schema(postgres.schema));
        backend.commit(adding(List.of(
                        Fixture.row(Fixture.ALICE, "a", "x", 0.1f, -3e-7f), Fixture.row(Fixture.ALICE, "b", "y"))))
                .block();
        assertThat(backend.scan(Scan.of(List.of(), Scan.Rows.EVERY, Filter.any(), Fixture.NOW)
                                .withVectors())
                        .collectList()
                        .block())
                .extracting(Row::vector)
                .containsExactly(new float[] {0.1f, -3e-7f}, null);
        backend.close().block();
        assertThat(pool.isDisposed()).isFalse();
    }

    @Test
    void sessionDefaultsAndAnExtensionOffTheSearchPathChangeNothing() {
        String url = postgres.newDatabase("");
        TestServer.sql(url, """
                create schema extensions; create extension vector with schema extensions;
                alter database NAME set default_transaction_isolation = serializable;
                alter database NAME set timezone = 'Asia/Kathmandu'""".replace("NAME", postgres.schema));
        Backend backend = postgres.open(postgres.at(url));
        Commit commit = adding("a");
        backend.commit(commit).block();
        assertThat(backend.scan(Scan.of(List.of(), Scan.Rows.LISTED, Filter.any(), Fixture.NOW))
                        .blockLast()
                        .record())
                .isEqualTo(commit.keys().get(0).added().get(0).record());
    }

    @Test
    void withoutAutomaticCreationItOpensOnceTheShippedScriptsHaveRun() {
        Backend backend = postgres.build(postgres.at(TestServer.url()).createSchema(false));
        postgres.sql("create schema SCHEMA");
        for (String script : List.of("V1__hotmemory.sql", "V2__changes.sql")) {
            assertRefused(backend, script);
            postgres.sql("set search_path = SCHEMA; " + Schema.read("db/hotmemory/" + script));
        }
        assertRefused(backend, "R__functions.sql");
        for (int times = 0; times < 2; times++) {
            postgres.sql("set search_path = SCHEMA; " + Schema.read("db/hotmemory/R__functions.sql"));
        }
        backend.open(opening(2)).block();
        assertThat(backend.commit(adding("a")).block()).isEqualTo(new Committed.Applied(0));
    }

    @Test
    void eachMissingRightIsNamedUntilItIsGranted() {
        String user = TestServer.newName();
        postgres.sql("create role " + user + " login password 'secret'");
        postgres.later(() -> postgres.sql("drop role " + user));
        String url = postgres.newDatabase("");
        Backend backend = postgres.build(postgres.at(url.replaceFirst("//.*@", "//" + user + ":secret@")));
        assertRefused(backend, "CREATE EXTENSION vector");
        TestServer.sql(url, "create extension vector");
        assertRefused(backend, "CREATE SCHEMA");
        postgres.open(postgres.at(url));
        assertRefused(backend, "USAGE");
        TestServer.sql(
                url,
                "grant usage on schema %1$s to %2$s; grant select, insert, update, delete on all tables in schema %1$s to %2$s"
                        .formatted(postgres.schema, user));
        backend.open(opening(2)).block();
        assertThat(backend.commit(adding("a")).block()).isEqualTo(new Committed.Applied(0));
    }

    @Test
    void serverWithoutPgvectorIsNamed() {
        Assumptions.assumeTrue(majorVersion() >= 18);
        String url = postgres.newDatabase("");
        postgres.sql("alter database SCHEMA set extension_control_path = '/nowhere'");
        assertRefused(postgres.build(postgres.at(url)), "lacks pgvector");
    }

    @Test
    void databaseThatIsNotUtf8IsRefused() {
        String options = "encoding LATIN1 locale 'C'" + (majorVersion() >= 15 ? " locale_provider libc" : "");
        assertRefused(postgres.build(postgres.at(postgres.newDatabase(options))), "UTF8");
    }

    @Test
    void newerSchemaIsRefused() {
        postgres.open();
        postgres.sql("update SCHEMA.settings set version = 99");
        assertRefused(postgres.build(postgres.at(TestServer.url())), "version 99");
    }

    @Test
    void schemaOfSomethingElseIsRefusedAndLeftAlone() {
        postgres.sql("create schema SCHEMA; create table SCHEMA.records (n int)");
        assertRefused(postgres.build(postgres.at(TestServer.url())), "something else");
        assertThat(postgres.sql("select tablename::text from pg_tables where schemaname = 'SCHEMA'"))
                .containsExactly("records");
    }

    @Test
    void wrongPasswordIsRefusedWithoutBeingQuoted() {
        String url = TestServer.startedUrl().replaceFirst(":\\w+@", ":hunter2@");
        assertThatThrownBy(
                        () -> postgres.build(postgres.at(url)).open(opening(2)).block())
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining("login")
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:postgresql://u:hunter2@host/db",
                "r2dbc:mysql://u:hunter2@host/db",
                "r2dbc:postgresql://u:hunter2 @/"
            })
    void malformedUrlIsRefusedWithoutBeingQuoted(String url) {
        assertThatThrownBy(() -> PostgresBackend.at(url))
                .isInstanceOf(RefusedException.class)
                .hasMessageNotContaining("hunter2")
                .hasNoCause();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "a\"; drop schema b", "Upper", "pg_temp", "1st"})
    void badSchemaNameIsRefused(String name) {
        assertThatThrownBy(() -> PostgresBackend.builder("r2dbc:postgresql://127.0.0.1/db")
                        .schema(name))
                .isInstanceOf(RefusedException.class);
    }

    @ParameterizedTest
    @ValueSource(strings = {"r2dbc-postgresql", "r2dbc-pool", "r2dbc-"})
    void missingJarIsNamedWhenTheBackendIsBuilt(String missing) throws Exception {
        List<URL> classPath = new ArrayList<>();
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!Path.of(entry).getFileName().toString().startsWith(missing)) {
                classPath.add(Path.of(entry).toUri().toURL());
            }
        }
        try (var loader = new URLClassLoader(classPath.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            Class<?> backend = loader.loadClass(PostgresBackend.class.getName());
            var at = MethodHandles.publicLookup()
                    .findStatic(backend, "at", MethodType.methodType(backend, String.class));
            assertThatThrownBy(() -> at.invoke("r2dbc:postgresql://127.0.0.1/db"))
                    .hasMessageContaining(":" + missing);
        }
    }

    private static void assertRefused(Backend backend, String advice) {
        assertThatThrownBy(() -> backend.open(opening(2)).block())
                .isInstanceOf(RefusedException.class)
                .hasMessageContaining(advice);
    }

    private int majorVersion() {
        return Integer.parseInt(postgres.sql("show server_version_num").get(0)) / 10_000;
    }
}
