package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.Backend;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.backend.hotdata.HotdataBackend;
import dev.hotmemory.backend.postgres.PostgresBackend;
import dev.hotmemory.model.local.LocalEmbedder;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Measures how many of each question's labelled evidence turns a recall returns. docs/ranking.md has the format. */
public final class RecallQuality {
    private static final String USAGE =
            "usage: jmh/run recall-quality FOLDER [--backend embedded|hotdata|R2DBC_URL] [--only NAME]";
    private static final String TURNS = ".turns.jsonl";
    private static final String ROW = "%-24s %8s %12s %10s%n";

    private record Question(String conversation, String text, Set<String> evidence) {}

    /** New on each run, and erased at its end, so that nothing else in a shared database is touched. */
    private final String root = "recall-quality-" + UUID.randomUUID();

    private final List<Turn> turns;
    private final List<Question> questions;

    private RecallQuality(Path folder, String name) throws IOException {
        turns = read(
                folder.resolve(name + TURNS),
                row -> Turn.of(
                        text(row, "conversation"),
                        text(row, "id"),
                        text(row, "speaker"),
                        text(row, "text"),
                        Instant.parse(text(row, "at"))));
        questions = read(
                        folder.resolve(name + ".questions.jsonl"),
                        row -> new Question(
                                text(row, "conversation"),
                                text(row, "question"),
                                row.required("evidence")
                                        .valueStream()
                                        .map(JsonNode::asString)
                                        .collect(Collectors.toSet())))
                .stream()
                .filter(question -> !question.evidence().isEmpty())
                .toList();
    }

    public static void main(String[] args) throws IOException {
        Map<String, String> options = new HashMap<>(Map.of("--backend", "embedded", "--only", ""));
        require(args.length % 2 == 1 && Files.isDirectory(Path.of(args[0])), USAGE);
        for (int i = 1; i < args.length; i += 2) {
            require(options.replace(args[i], args[i + 1]) != null, USAGE);
        }
        Path folder = Path.of(args[0]);
        List<String> names = dataSets(folder, options.get("--only"));
        require(!names.isEmpty(), "No " + options.get("--only") + "*" + TURNS + " in " + folder);
        for (String name : names) {
            new RecallQuality(folder, name).print(name, options.get("--backend"));
        }
    }

    private void print(String name, String backend) {
        System.out.printf("%n%s: %,d turns, %,d questions%n", name, turns.size(), questions.size());
        System.out.printf(ROW, "Evidence recall, %", "@10", "2,000 chars", "defaults");
        Memory withModel = Memory.builder(backend(backend, "recall_quality"))
                .embedder(LocalEmbedder.create())
                .build();
        filled(withModel, () -> {
            printRow("HYBRID (default)", withModel, query -> query);
            for (Ranking ranking : List.of(Ranking.VECTOR, Ranking.TEXT, Ranking.FUSED)) {
                printRow(ranking.name(), withModel, query -> query.withRanking(ranking));
            }
        });
        Memory without = Memory.builder(backend(backend, "recall_quality_text")).build();
        filled(without, () -> printRow("No embedder (default)", without, query -> query));
    }

    private void filled(Memory memory, Runnable measure) {
        memory.ready().block();
        try {
            Flux.fromIterable(turns.stream()
                            .collect(Collectors.groupingBy(Turn::conversation))
                            .entrySet())
                    .flatMap(chat -> memory.capture(Scope.of(root, chat.getKey()), Flux.fromIterable(chat.getValue())))
                    .concatMap(written -> Mono.justOrEmpty(written.cause()).flatMap(Mono::error))
                    .blockLast();
            measure.run();
        } finally {
            memory.erase(Scope.of(root)).then(memory.close()).block();
        }
    }

    /** The last column changes neither the limit nor the budget. */
    private void printRow(String label, Memory memory, UnaryOperator<RecallQuery> ranking) {
        System.out.printf(
                ROW,
                label,
                recall(memory, query -> ranking.apply(query).withLimit(10).withBudget(Integer.MAX_VALUE)),
                recall(memory, query -> ranking.apply(query).withLimit(100).withBudget(2000)),
                recall(memory, ranking));
    }

    private String recall(Memory memory, UnaryOperator<RecallQuery> settings) {
        double sum = Flux.fromIterable(questions)
                .flatMapSequential(
                        question -> memory.recall(settings.apply(
                                        RecallQuery.of(question.text(), Scope.of(root, question.conversation()))))
                                .map(recall -> share(question, recall)),
                        2)
                .reduce(0.0, Double::sum)
                .block();
        return "%.1f".formatted(100 * sum / questions.size());
    }

    private static double share(Question question, Recall recall) {
        if (recall.isDegraded()) {
            throw new IllegalStateException("The embedder missed a recall's deadline, which would falsify the figures");
        }
        long found = recall.records().stream()
                .filter(record -> question.evidence()
                        .contains(record.place().orElseThrow().turn()))
                .count();
        return (double) found / question.evidence().size();
    }

    private static Backend backend(String choice, String name) {
        return switch (choice) {
            case "embedded" -> EmbeddedBackend.inMemory();
            case "hotdata" -> HotdataBackend.named(name);
            default -> {
                require(choice.startsWith("r2dbc:"), USAGE);
                yield PostgresBackend.builder(choice).schema(name).build();
            }
        };
    }

    private static List<String> dataSets(Path folder, String prefix) throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.map(file -> file.getFileName().toString())
                    .filter(file -> file.startsWith(prefix) && file.endsWith(TURNS))
                    .map(file -> file.substring(0, file.length() - TURNS.length()))
                    .sorted()
                    .toList();
        }
    }

    private static <T> List<T> read(Path file, Function<JsonNode, T> parser) throws IOException {
        return Files.readAllLines(file).stream()
                .filter(line -> !line.isBlank())
                .map(line -> parser.apply(JsonMapper.shared().readTree(line)))
                .toList();
    }

    private static String text(JsonNode row, String field) {
        return row.required(field).asString();
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            System.err.println(message);
            System.exit(2);
        }
    }
}
