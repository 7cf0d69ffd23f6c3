package dev.hotmemory.jmh;

import dev.hotmemory.Memory;
import dev.hotmemory.backend.embedded.EmbeddedBackend;
import dev.hotmemory.spring.HotmemoryAdvisor;
import dev.hotmemory.spring.SpringAiModels;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import org.springframework.ai.chat.client.ChatClient;
import org.springframework.ai.chat.client.advisor.vectorstore.VectorStoreChatMemoryAdvisor;
import org.springframework.ai.chat.messages.AssistantMessage;
import org.springframework.ai.chat.metadata.ChatGenerationMetadata;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.chat.model.ChatResponse;
import org.springframework.ai.chat.model.Generation;
import org.springframework.ai.chat.prompt.Prompt;
import org.springframework.ai.document.Document;
import org.springframework.ai.embedding.Embedding;
import org.springframework.ai.embedding.EmbeddingModel;
import org.springframework.ai.embedding.EmbeddingRequest;
import org.springframework.ai.embedding.EmbeddingResponse;
import org.springframework.ai.vectorstore.SearchRequest;
import org.springframework.ai.vectorstore.SimpleVectorStore;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.scheduler.Scheduler;
import reactor.core.scheduler.Schedulers;

/**
 * 500 users stream chats at once through our advisor and through Spring AI's VectorStoreChatMemoryAdvisor. Both get the
 * same blocking embedding model, which takes 50 ms a request, and the same instant chat model. Ours stores durably in a
 * file, and its time includes draining the captures; the peer stores on the heap. The peer runs as it comes, and again
 * with a thread for every user.
 *
 * <p>{@code jmh/run advisor [CHATS_PER_USER]}
 */
public final class Advisor {
    private static final int USERS = 500;
    private static final int EARLIER_TURNS = 4;
    private static final Corpus CORPUS = new Corpus(384);

    /** An advised client whose users have their earlier turns. */
    private record Contender(ChatClient client, Runnable drain, LongSupplier storedTurns) {}

    private Advisor() {}

    public static void main(String[] args) throws IOException {
        int chats = args.length > 0 ? Integer.parseInt(args[0]) : 4;
        Scheduler threadEach = Schedulers.newBoundedElastic(2 * USERS, 100_000, "peer", 60, true);
        Map<String, BiFunction<SlowEmbeddingModel, Folder, Contender>> contenders = new LinkedHashMap<>();
        contenders.put("hotmemory", Advisor::ours);
        contenders.put("Spring AI", (model, folder) -> peer(model, Schedulers.boundedElastic()));
        contenders.put("Spring AI, 1,000 threads", (model, folder) -> peer(model, threadEach));

        for (var contender : contenders.values()) {
            run(contender, chats, Duration.ZERO); // Warms up.
        }
        System.out.printf(
                "%-26s %8s %16s %16s %18s%n", "", "chats/s", "first chunk p50", "first chunk p99", "embedder requests");
        for (var contender : contenders.entrySet()) {
            System.out.printf(
                    "%-26s %s%n", contender.getKey(), run(contender.getValue(), chats, Duration.ofMillis(50)));
        }
    }

    private static String run(BiFunction<SlowEmbeddingModel, Folder, Contender> create, int chats, Duration delay)
            throws IOException {
        try (var folder = new Folder()) {
            var embedder = new SlowEmbeddingModel();
            Contender contender = create.apply(embedder, folder);
            embedder.delay = delay;
            embedder.requests.set(0);
            long start = System.nanoTime();
            List<Long> waits = Flux.range(0, USERS)
                    .flatMap(user -> Flux.range(0, chats).concatMap(n -> chat(contender.client(), user, n)), USERS)
                    .collectSortedList()
                    .block();
            contender.drain().run();
            double seconds = (System.nanoTime() - start) / 1e9;
            int requests = embedder.requests.get();
            long stored = contender.storedTurns().getAsLong();
            if (stored != USERS * (EARLIER_TURNS + 2L * chats)) {
                throw new IllegalStateException("Only " + stored + " turns were stored");
            }
            return String.format(
                    Locale.ROOT,
                    "%8.0f %13d ms %13d ms %18d",
                    waits.size() / seconds,
                    waits.get(waits.size() / 2),
                    waits.get(waits.size() * 99 / 100),
                    requests);
        }
    }

    /** Streams one chat to its end, and emits the milliseconds to its first chunk. */
    private static Mono<Long> chat(ChatClient client, int user, int number) {
        return Flux.defer(() -> client
                        .prompt()
                        .user(Corpus.question(user * 1000L + number))
                        .advisors(a -> a.param(HotmemoryAdvisor.SCOPE, Corpus.scope(user))
                                .param(HotmemoryAdvisor.CONVERSATION, "chat" + user))
                        .stream()
                        .content())
                .elapsed()
                .reduce((first, later) -> first)
                .map(first -> first.getT1());
    }

    private static Contender ours(SlowEmbeddingModel model, Folder folder) {
        Memory memory = Memory.builder(EmbeddedBackend.at(folder.database()))
                .embedder(SpringAiModels.embedder(model, CORPUS.model(), CORPUS.dimensions()))
                .build();
        Flux.range(0, USERS)
                .flatMap(user -> memory.capture(Corpus.scope(user), Corpus.turns(user * EARLIER_TURNS, EARLIER_TURNS)))
                .blockLast();
        return new Contender(
                ChatClient.builder(new InstantChatModel())
                        .defaultAdvisors(new HotmemoryAdvisor(memory))
                        .build(),
                () -> memory.close().block(),
                () -> {
                    Memory reopened = folder.open(CORPUS);
                    return Flux.range(0, USERS)
                            .concatMap(user -> reopened.store().list(Corpus.scope(user)))
                            .count()
                            .delayUntil(count -> reopened.close())
                            .block();
                });
    }

    private static Contender peer(SlowEmbeddingModel model, Scheduler scheduler) {
        SimpleVectorStore store = SimpleVectorStore.builder(model).build();
        store.add(IntStream.range(0, USERS * EARLIER_TURNS)
                .mapToObj(i -> new Document(
                        Corpus.text(i), Map.of("conversationId", "chat" + i / EARLIER_TURNS, "messageType", "USER")))
                .toList());
        var advisor =
                VectorStoreChatMemoryAdvisor.builder(store).scheduler(scheduler).build();
        SearchRequest everything = SearchRequest.builder()
                .query(SlowEmbeddingModel.NEAR_ALL)
                .topK(Integer.MAX_VALUE)
                .build();
        return new Contender(
                ChatClient.builder(new InstantChatModel())
                        .defaultAdvisors(advisor)
                        .build(),
                () -> {},
                () -> store.similaritySearch(everything).size());
    }

    private static final class SlowEmbeddingModel implements EmbeddingModel {
        /** The peer's store can be counted only by a search, which leaves out negative similarities. */
        static final String NEAR_ALL = "everything";

        final AtomicInteger requests = new AtomicInteger();
        volatile Duration delay = Duration.ZERO;

        @Override
        public EmbeddingResponse call(EmbeddingRequest request) {
            requests.incrementAndGet();
            for (long end = System.nanoTime() + delay.toNanos(); end - System.nanoTime() > 0; ) {
                LockSupport.parkNanos(end - System.nanoTime());
            }
            List<String> texts = request.getInstructions();
            return new EmbeddingResponse(IntStream.range(0, texts.size())
                    .mapToObj(i -> new Embedding(vector(texts.get(i)), i))
                    .toList());
        }

        @Override
        public float[] embed(Document document) {
            return embed(document.getText());
        }

        /** Real models keep it. The default would cost the peer a request at every store operation. */
        @Override
        public int dimensions() {
            return CORPUS.dimensions();
        }

        /** All texts share one direction, as real embeddings do. */
        private static float[] vector(String text) {
            float[] vector = text.equals(NEAR_ALL) ? new float[CORPUS.dimensions()] : CORPUS.vector(text);
            vector[0] = 1;
            return vector;
        }
    }

    /** Answers in eight chunks, and fails if the memory added nothing to the prompt. */
    private static final class InstantChatModel implements ChatModel {
        private final AtomicLong replies = new AtomicLong(1_000_000);

        @Override
        public ChatResponse call(Prompt prompt) {
            throw new UnsupportedOperationException("Only streams are measured");
        }

        @Override
        public Flux<ChatResponse> stream(Prompt prompt) {
            if (prompt.getContents().length() < 120 * EARLIER_TURNS) {
                throw new IllegalStateException("Nothing was recalled");
            }
            String[] chunks = Corpus.text(replies.incrementAndGet()).split("(?<= )", 8);
            return Flux.range(0, chunks.length).map(i -> {
                var ending = ChatGenerationMetadata.builder().finishReason(i == chunks.length - 1 ? "stop" : "");
                return new ChatResponse(List.of(new Generation(new AssistantMessage(chunks[i]), ending.build())));
            });
        }
    }
}
