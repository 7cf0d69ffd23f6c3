package dev.hotmemory.recall;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.Selection;
import dev.hotmemory.store.internal.Engine;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.RecordId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import reactor.core.publisher.Mono;

/** The episodes that some facts cite, as far as a recall may see them. */
record Citations(Map<RecordId, MemoryRecord> episodes) {
    static final Citations NONE = new Citations(Map.of());

    /** One read for them all, or none if they cite nothing within the scopes. */
    static Mono<Citations> read(Engine engine, Selection selection, List<MemoryRecord> facts) {
        Lookup lookup = Lookup.forReading();
        cited(facts).filter(id -> selection.covers(id.scope())).forEach(lookup.revisions()::add);
        if (lookup.revisions().isEmpty()) {
            return Mono.just(NONE);
        }
        Instant asOf = selection.asOf();
        return engine.read(lookup)
                .map(found -> new Citations(found.records()
                        .filter(record -> lookup.revisions().contains(record.id()) && record.isEpisode())
                        .filter(episode ->
                                !episode.isLapsed(selection.now()) && (asOf == null || episode.isValidAt(asOf)))
                        .collect(Collectors.toMap(MemoryRecord::id, episode -> episode, (first, repeat) -> first))));
    }

    /** In the order of the facts, each once. */
    List<MemoryRecord> of(List<MemoryRecord> facts) {
        return cited(facts).map(episodes::get).filter(Objects::nonNull).toList();
    }

    /** The same, until one crosses the budget and is cut. */
    List<Recall.Chunk> chunks(List<MemoryRecord> facts, Budget budget) {
        List<Recall.Chunk> chunks = new ArrayList<>();
        long room = budget.size();
        for (MemoryRecord episode : of(facts)) {
            int size = budget.counter().count(episode.content());
            String text = size <= room ? episode.content() : budget.cut(episode.content(), room);
            if (!text.isEmpty()) {
                chunks.add(new Recall.Chunk(episode, text, size > room));
            }
            if (size > room) {
                break;
            }
            room -= size;
        }
        return List.copyOf(chunks);
    }

    private static Stream<RecordId> cited(List<MemoryRecord> facts) {
        return facts.stream()
                .flatMap(fact -> fact.sources().stream())
                .flatMap(source -> RecordId.parse(source).stream())
                .distinct();
    }
}
