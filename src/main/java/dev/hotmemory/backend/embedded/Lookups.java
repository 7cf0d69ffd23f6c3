package dev.hotmemory.backend.embedded;

import dev.hotmemory.backend.Lookup;
import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Row;
import dev.hotmemory.backend.Scan;
import dev.hotmemory.backend.Snapshot;
import dev.hotmemory.value.Filter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Answers a {@link Lookup}. */
final class Lookups {
    private Lookups() {}

    static Snapshot read(Reader reader, Lookup lookup) {
        boolean vectors = lookup.isForCommit();
        List<Row> rows = new ArrayList<>();
        Consumer<@Nullable Stored> keep = stored -> {
            if (stored != null) {
                rows.add(stored.row());
            }
        };
        Map<RecordKey, Optional<Stored>> heads = new HashMap<>();
        for (RecordKey key : lookup.heads()) {
            Stored head = reader.head(key, vectors);
            heads.put(key, Optional.ofNullable(head));
            keep.accept(head);
        }
        lookup.revisions().forEach(id -> keep.accept(reader.revision(id, vectors)));
        lookup.histories().forEach(key -> reader.history(key, vectors).forEach(keep));
        lookup.twins().forEach(twin -> reader.twins(twin, vectors).forEach(keep));
        for (RecordKey key : lookup.cited()) {
            reader.all(
                            reader.entries(Entries.citing(key).toArray()),
                            vectors,
                            record -> record.cited().map(RecordKey::of).anyMatch(key::equals))
                    .forEach(keep);
        }
        for (Lookup.Turns turns : lookup.turns()) {
            reader.turns(turns, vectors).stream()
                    .filter(turn -> turn.record().isCurrent())
                    .forEach(keep);
        }
        for (Lookup.Tagged tagged : lookup.tagged()) {
            if (!tagged.scopes().isEmpty()) {
                Scan scan = Scan.of(
                                tagged.scopes(), Scan.Rows.LISTED, Filter.any().withTags(tagged.tag()), tagged.now())
                        .withLimit(tagged.limit());
                rows.addAll(Scans.all(reader, vectors ? scan.withVectors() : scan));
            }
        }
        return new Snapshot(rows, States.read(reader.sql(), lookup.states()), new Basis(reader.tail(), heads));
    }
}
