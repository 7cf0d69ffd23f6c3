package dev.hotmemory.knowledge.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Tags;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** An observation that is ready to be stored. */
record Summary(RecordKey key, Fact fact) {
    /**
     * Trusts the consolidator with its text alone. The observation cites only facts that were given, and holds and is
     * kept only while all of those are. Throws if it is refused.
     */
    static Summary of(Fact stated, List<MemoryRecord> given) {
        RefusedException.require(stated.kind() != Kind.EPISODE, "An observation cannot be an episode");
        List<MemoryRecord> named = given.stream()
                .filter(fact -> stated.sources().contains(fact.id().toString()))
                .toList();
        List<MemoryRecord> sources = named.isEmpty() ? given : named;
        List<String> tags = new ArrayList<>(List.of(Tags.OBSERVATION));
        sources.stream()
                .flatMap(source -> source.tags().stream())
                .filter(Tags::isEntity)
                .distinct()
                .forEach(tags::add);
        Fact fact = Fact.of(stated.content())
                .withKind(stated.kind())
                .withSubject(stated.subject())
                .withCues(stated.cues())
                .withTags(tags)
                .withSources(
                        sources.stream().map(source -> source.id().toString()).toList());
        fact = sources.stream()
                .flatMap(source -> source.beginning().stream())
                .max(Instant::compareTo)
                .map(fact::withValidFrom)
                .orElse(fact);
        fact = earliest(sources, MemoryRecord::validUntil)
                .map(fact::withValidUntil)
                .orElse(fact);
        fact = earliest(sources, MemoryRecord::forgetAfter)
                .map(fact::withForgetAfter)
                .orElse(fact);
        fact = Facts.checked(fact);
        String key = Tags.OBSERVATION + ":" + Mark.hash(fact.content() + "\0" + fact.sources());
        return new Summary(new RecordKey(given.get(0).scope(), key), fact);
    }

    private static Optional<Instant> earliest(
            List<MemoryRecord> facts, Function<MemoryRecord, @Nullable Instant> time) {
        return facts.stream().map(time).filter(Objects::nonNull).min(Instant::compareTo);
    }
}
