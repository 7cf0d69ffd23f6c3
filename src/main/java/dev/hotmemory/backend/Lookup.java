package dev.hotmemory.backend;

import dev.hotmemory.value.Place;
import dev.hotmemory.value.RecordId;
import dev.hotmemory.value.Scope;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** What to read in one round trip. Lapsed rows are found like any other, except by tag. Fill it, then leave it alone. */
public final class Lookup {
    /** The current turns of a conversation whose {@link Place#number()} is from {@code first} to {@code last}. */
    public record Turns(Scope scope, String conversation, long first, long last) {}

    /** The {@code limit} newest rows that have the tag and are listed at {@code now}, in the scopes or below them. */
    public record Tagged(List<Scope> scopes, String tag, Instant now, int limit) {}

    private final boolean forCommit;
    private final Set<RecordKey> heads = new HashSet<>();
    private final Set<RecordId> revisions = new HashSet<>();
    private final Set<RecordKey> histories = new HashSet<>();
    private final Set<Fingerprint> twins = new HashSet<>();
    private final Set<RecordKey> cited = new HashSet<>();
    private final Set<Turns> turns = new HashSet<>();
    private final Set<Tagged> tagged = new HashSet<>();
    private final Set<StateKey> states = new HashSet<>();

    private Lookup(boolean forCommit) {
        this.forCommit = forCommit;
    }

    /** A plain read, whose rows need no vectors. */
    public static Lookup forReading() {
        return new Lookup(false);
    }

    /** A read that a commit may be planned on. Its rows carry their vectors. */
    public static Lookup forCommit() {
        return new Lookup(true);
    }

    public boolean isForCommit() {
        return forCommit;
    }

    /** Keys whose current revision is wanted. */
    public Set<RecordKey> heads() {
        return heads;
    }

    /** Exact revisions. */
    public Set<RecordId> revisions() {
        return revisions;
    }

    /** Keys whose every revision is wanted. */
    public Set<RecordKey> histories() {
        return histories;
    }

    /** Every revision, superseded ones too, that has one of these fingerprints. */
    public Set<Fingerprint> twins() {
        return twins;
    }

    /** Every current row that has, among its sources, the id of any revision of one of these keys of its own scope. */
    public Set<RecordKey> cited() {
        return cited;
    }

    public Set<Turns> turns() {
        return turns;
    }

    public Set<Tagged> tagged() {
        return tagged;
    }

    public Set<StateKey> states() {
        return states;
    }

    /** Adds all that {@code other} names, and says whether any of it was new. */
    public boolean addAll(Lookup other) {
        int before = size();
        heads.addAll(other.heads);
        revisions.addAll(other.revisions);
        histories.addAll(other.histories);
        twins.addAll(other.twins);
        cited.addAll(other.cited);
        turns.addAll(other.turns);
        tagged.addAll(other.tagged);
        states.addAll(other.states);
        return size() > before;
    }

    private int size() {
        return Stream.of(heads, revisions, histories, twins, cited, turns, tagged, states)
                .mapToInt(Set::size)
                .sum();
    }
}
