package dev.hotmemory.examples;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.hotdata.HotdataBackend;
import dev.hotmemory.error.MemoryException;
import dev.hotmemory.model.Embedder;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Draft;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Written;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.Supplier;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/**
 * Shares one Hotdata database between two writers and a reader, and counts the requests. With HOTDATA_API_KEY set it
 * uses the database named by its argument, and erases what it wrote there. Otherwise it starts the stand-in.
 */
public final class Hotdata {
    private Hotdata() {}

    public static void main(String[] args) throws IOException, URISyntaxException {
        String name = args.length > 0 ? args[0] : "hotmemory-example";
        Supplier<HotdataBackend.Builder> builder =
                () -> HotdataBackend.builder().name(name);
        if (System.getenv().getOrDefault("HOTDATA_API_KEY", "").isBlank()) {
            System.out.println("HOTDATA_API_KEY is not set, so this runs on the local stand-in.");
            String url = startStandIn();
            builder = () -> HotdataBackend.builder()
                    .name(name)
                    .url(url)
                    .apiKey("test-key")
                    .workspace("test-workspace");
        }
        try {
            run(builder);
        } catch (MemoryException e) {
            System.err.println(e.getMessage());
            System.exit(1);
        }
    }

    private static void run(Supplier<HotdataBackend.Builder> builder) {
        Scope plant = Scope.of("example", UUID.randomUUID().toString());
        Embedder embedder = LocalEmbedder.create();
        Function<HotdataBackend.Builder, Memory> open = backend -> Memory.builder(backend.build())
                .embedder(embedder)
                .meterRegistry(new SimpleMeterRegistry())
                .build();
        Memory first = open.apply(builder.get());
        Memory second = open.apply(builder.get());
        Memory reader = open.apply(builder.get().readOnly());
        List<Memory> all = List.of(first, second, reader);

        step("Opened two writers and a reader", all, first.ready().then(Mono.when(second.ready(), reader.ready())));

        Flux<Written> facts = Flux.range(1, 64)
                .flatMap(pump ->
                        first.remember(plant, Fact.of("Pump " + pump + " takes the seal in bin " + (100 + pump))));
        step("Remembered 64 facts, each in a call of its own", all, facts.then());

        step(
                "Put one key from both writers at once",
                all,
                Mono.when(
                        first.store().put(Draft.of(plant, "shift", Fact.of("Ana has the night shift"))),
                        second.store().put(Draft.of(plant, "shift", Fact.of("Bo has the night shift")))));
        reader.store()
                .history(plant, "shift")
                .toIterable()
                .forEach(record -> System.out.println("  revision " + record.revision() + ": " + record.content()));

        RecallQuery query =
                RecallQuery.of("Where is the seal for pump 17?", plant).withLimit(2);
        System.out.print(step("Recalled: " + query.query(), all, reader.recall(query))
                .text()
                .indent(2));

        step("Erased it all", all, first.erase(plant));
        Mono.when(first.close(), second.close(), reader.close()).block();
    }

    private static <T> T step(String what, List<Memory> all, Mono<T> work) {
        long before = requests(all);
        T result = work.block();
        System.out.println(what + " (requests: " + (requests(all) - before) + ")");
        return result;
    }

    private static long requests(List<Memory> all) {
        return all.stream()
                .flatMap(memory -> memory.meterRegistry().find("hotmemory.hotdata.requests").timers().stream())
                .mapToLong(Timer::count)
                .sum();
    }

    /** It ends with this process. */
    private static String startStandIn() throws IOException, URISyntaxException {
        Path classes = Path.of(Hotdata.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        Path launcher = classes.resolve("../../../src/test/standin/run-standin").normalize();
        Process server = new ProcessBuilder("bash", launcher.toString(), "--exit-with-stdin")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String url = server.inputReader().readLine();
        if (url == null) {
            System.exit(1); // The launcher has said why.
        }
        return url;
    }
}
