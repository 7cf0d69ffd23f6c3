package dev.hotmemory.backend.postgres;

import dev.hotmemory.backend.Count;
import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Pages;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.backend.State;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Look-ups, scans and counts. */
final class Reads {
    private static final int PAGE_ROWS = 500;
    private static final int PAGE_STATES = 100;

    private final Database database;

    Reads(Database database) {
        this.database = database;
    }

    Mono<Snapshot> read(Lookup lookup) {
        return Mono.defer(() -> database.call("look_up", request(lookup)))
                .map(answer -> new Snapshot(
                        answer.stream()
                                .filter(JsonNode::isArray)
                                .map(Rows::read)
                                .toList(),
                        Rows.states(answer)));
    }

    private static ObjectNode request(Lookup lookup) {
        ObjectNode request = Requests.object().put("vectors", lookup.isForCommit());
        Requests.list(request, "states", lookup.states(), Requests::key);
        Requests.list(request, "keys", lookup.histories(), Requests::key);
        Requests.list(request, "keys", lookup.heads(), key -> Requests.key(key).put("take", 1));
        Requests.list(
                request,
                "keys",
                lookup.revisions(),
                id -> Requests.key(RecordKey.of(id)).put("last", id.revision()));
        Requests.list(request, "twins", lookup.twins(), twin -> digest(twin.scope(), Digests.twin(twin)));
        Requests.list(request, "cited", lookup.cited(), key -> digest(key.scope(), Digests.citation(key)));
        Requests.list(
                request,
                "turns",
                lookup.turns(),
                turns -> digest(turns.scope(), Digests.thread(turns.scope(), turns.conversation()))
                        .put("first", turns.first())
                        .put("last", turns.last()));
        Requests.list(request, "tagged", lookup.tagged(), tagged -> {
            String tag = Text.storable(tagged.tag());
            ObjectNode json = Requests.object()
                    .put("tag", tag)
                    .put("at", Requests.time(tagged.now()))
                    .put("take", tagged.limit());
            Requests.list(
                    json, "scopes", Scope.outermost(tagged.scopes()), scope -> digest(scope, Digests.tag(scope, tag)));
            return json;
        });
        return request;
    }

    private static ObjectNode digest(Scope scope, long digest) {
        return Requests.scope(scope).put("digest", digest);
    }

    Flux<Row> scan(Scan scan) {
        List<ObjectNode> scopes = scan.scopes().isEmpty()
                ? List.of(Requests.object().put("path", ""))
                : Scope.outermost(scan.scopes()).stream().map(Requests::scope).toList();
        Flux<Row> rows = scan.rows() == Scan.Rows.LISTED
                ? pages(scan, scopes)
                : Flux.fromIterable(scopes).concatMap(scope -> pages(scan, List.of(scope)));
        return rows.take(scan.limit());
    }

    /** The server cuts a page of large rows short, so only an empty page is the last. */
    private Flux<Row> pages(Scan scan, List<ObjectNode> scopes) {
        return Pages.of(1, last -> {
            ObjectNode request = Requests.object()
                    .put("newest", scan.rows() == Scan.Rows.LISTED)
                    .put("every", scan.rows() == Scan.Rows.EVERY)
                    .put("at", Requests.time(scan.now()))
                    .put("forget_before", Requests.time(scan.forgetBefore()))
                    .put("vectors", scan.vectors())
                    .put("take", Math.min(PAGE_ROWS, scan.limit()))
                    .set("filter", Requests.filter(scan.filter()));
            request.putArray("scopes").addAll(scopes);
            last.map(Row::record)
                    .ifPresent(record -> request.set(
                            "after",
                            Requests.key(RecordKey.of(record.id()))
                                    .put("revision", record.revision())
                                    .put("id", record.id().toString())
                                    .put("created_at", Requests.time(record.createdAt()))));
            return database.call("scan_records", request)
                    .map(page -> page.stream().map(Rows::read).toList());
        });
    }

    Flux<State> states(@Nullable Scope within, String namePrefix) {
        return Pages.of(PAGE_STATES, last -> {
            ObjectNode request = within == null ? Requests.object().put("path", "") : Requests.scope(within);
            request.put("prefix", namePrefix).put("take", PAGE_STATES);
            last.ifPresent(state -> request.set("after", Requests.key(state.key())));
            return database.call("scan_states", request).map(Rows::states);
        });
    }

    Flux<Count> count(List<Scope> scopes, Instant now) {
        return Mono.defer(() -> {
                    ObjectNode request = Requests.object().put("at", Requests.time(now));
                    Requests.list(request, "scopes", Scope.outermost(scopes), Requests::scope);
                    return database.call("count_records", request);
                })
                .flatMapIterable(answer -> answer)
                .map(row -> new Count(
                        Scope.ofPath(Requests.scopePath(row)),
                        Kind.ofLabel(row.path("kind").stringValue()),
                        row.path("listed").longValue(),
                        Rows.time(row.path("last_write"))));
    }
}
