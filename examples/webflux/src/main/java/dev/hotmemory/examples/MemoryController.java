package dev.hotmemory.examples;

import static java.util.Objects.requireNonNullElse;
import static org.springframework.http.MediaType.APPLICATION_NDJSON_VALUE;
import static org.springframework.http.MediaType.TEXT_EVENT_STREAM_VALUE;

import com.fasterxml.jackson.annotation.JsonInclude;
import dev.hotmemory.Memory;
import dev.hotmemory.recall.Recall;
import dev.hotmemory.recall.RecallQuery;
import dev.hotmemory.value.Change;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Signal;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;
import org.springframework.http.codec.ServerSentEvent;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import reactor.core.publisher.Sinks;

/** One user's memory. A real service takes the tenant and the user from its login, not from the path. */
@RestController
@RequestMapping("/api/{tenant}/{user}")
class MemoryController {
    private final Memory memory;
    private final Sinks.Empty<Void> stopping = Sinks.empty();

    MemoryController(Memory memory) {
        this.memory = memory;
    }

    /** A field that is left out counts as blank, which the memory skips or refuses. */
    record NewTurn(String conversation, String id, String speaker, String text, Instant at) {
        Turn toTurn() {
            return Turn.of(
                    orEmpty(conversation),
                    orEmpty(id),
                    orEmpty(speaker),
                    orEmpty(text),
                    requireNonNullElse(at, Instant.now()));
        }
    }

    record NewFact(String content, Instant since, String replaces) {}

    @JsonInclude(JsonInclude.Include.NON_NULL)
    record Receipt(Written.Outcome outcome, String key, String detail) {
        static Receipt of(Written written) {
            return new Receipt(
                    written.outcome(),
                    written.hasId() ? written.id().key() : null,
                    written.cause().map(Throwable::getMessage).orElse(null));
        }
    }

    record Stored(
            String key,
            long revision,
            boolean episode,
            boolean current,
            String content,
            Instant createdAt,
            Instant validFrom,
            Instant validUntil) {
        static Stored of(MemoryRecord r) {
            return new Stored(
                    r.key(),
                    r.revision(),
                    r.isEpisode(),
                    r.isCurrent(),
                    r.content(),
                    r.createdAt(),
                    r.validFrom(),
                    r.validUntil());
        }
    }

    record Event(String type, List<String> written) {
        static Event of(Change change) {
            List<RecordId> ids = change instanceof Change.Records records ? records.written() : List.of();
            return new Event(
                    change.getClass().getSimpleName(),
                    ids.stream().map(RecordId::key).toList());
        }
    }

    record Line(Stored record, double score, Map<Signal, Double> signals) {}

    record Recalled(String block, List<Line> lines, long millis) {
        static Recalled of(Recall recall) {
            Map<RecordId, MemoryRecord> records =
                    recall.records().stream().collect(Collectors.toMap(MemoryRecord::id, record -> record));
            List<Line> lines = recall.explanations().stream()
                    .filter(why -> records.containsKey(why.id()))
                    .map(why -> new Line(Stored.of(records.get(why.id())), why.score(), why.signals()))
                    .toList();
            return new Recalled(recall.text(), lines, recall.timings().total().toMillis());
        }
    }

    /** Answers each line once it is durable, while the client is still sending. */
    @PostMapping(path = "/turns", consumes = APPLICATION_NDJSON_VALUE, produces = APPLICATION_NDJSON_VALUE)
    Flux<Receipt> capture(@PathVariable String tenant, @PathVariable String user, @RequestBody Flux<NewTurn> turns) {
        return memory.capture(Scope.of(tenant, user), turns.map(NewTurn::toTurn))
                .map(Receipt::of);
    }

    @PostMapping("/facts")
    Mono<Receipt> remember(@PathVariable String tenant, @PathVariable String user, @RequestBody NewFact given) {
        Scope scope = Scope.of(tenant, user);
        Fact fact = Fact.of(orEmpty(given.content()));
        Fact dated = given.since() == null ? fact : fact.withValidFrom(given.since());
        return (given.replaces() == null
                        ? memory.remember(scope, dated)
                        : memory.supersede(scope, given.replaces(), dated))
                .map(Receipt::of);
    }

    @GetMapping("/recall")
    Mono<Recalled> recall(@PathVariable String tenant, @PathVariable String user, @RequestParam String q) {
        return memory.recall(RecallQuery.of(q, Scope.of(tenant, user)).withExplanation())
                .map(Recalled::of);
    }

    @GetMapping("/records")
    Flux<Stored> newest(@PathVariable String tenant, @PathVariable String user) {
        return memory.store().list(Scope.of(tenant, user)).take(100).map(Stored::of);
    }

    @GetMapping("/history")
    Flux<Stored> history(@PathVariable String tenant, @PathVariable String user, @RequestParam String key) {
        return memory.store().history(Scope.of(tenant, user), key).map(Stored::of);
    }

    @DeleteMapping
    Mono<Long> erase(@PathVariable String tenant, @PathVariable String user) {
        return memory.erase(Scope.of(tenant, user));
    }

    /** The opening comment sends the headers, so that the client knows that it is listening. */
    @GetMapping(path = "/changes", produces = TEXT_EVENT_STREAM_VALUE)
    Flux<ServerSentEvent<Object>> changes(@PathVariable String tenant, @PathVariable String user) {
        Scope scope = Scope.of(tenant, user);
        return memory.changes()
                .filter(change -> change.concerns(scope))
                .map(change -> ServerSentEvent.<Object>builder(Event.of(change)).build())
                .mergeWith(
                        Mono.just(ServerSentEvent.builder().comment("listening").build()))
                .takeUntilOther(stopping.asMono());
    }

    /** A graceful shutdown would otherwise wait for the event streams. */
    @EventListener(ContextClosedEvent.class)
    void endStreams() {
        stopping.emitEmpty(Sinks.EmitFailureHandler.FAIL_FAST);
    }

    private static String orEmpty(String text) {
        return requireNonNullElse(text, "");
    }
}
