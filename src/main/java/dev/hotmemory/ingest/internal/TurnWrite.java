package dev.hotmemory.ingest.internal;

import dev.hotmemory.backend.RecordKey;
import dev.hotmemory.backend.Slot;
import dev.hotmemory.backend.StateKey;
import dev.hotmemory.error.RefusedException;
import dev.hotmemory.internal.text.Text;
import dev.hotmemory.store.internal.pipeline.Workspace;
import dev.hotmemory.store.internal.pipeline.Write;
import dev.hotmemory.store.internal.rules.Facts;
import dev.hotmemory.store.internal.rules.PutRules;
import dev.hotmemory.value.Fact;
import dev.hotmemory.value.Kind;
import dev.hotmemory.value.MemoryRecord;
import dev.hotmemory.value.Place;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Turn;
import dev.hotmemory.value.Written;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Stores a turn as an episode at its conversation's next place. A replay keeps the place that it has. */
final class TurnWrite implements Write<Written> {
    private final Conversation conversation;
    private final String turn;
    private final RecordKey key;
    private final StateKey state;
    private final Fact episode;
    private final @Nullable Backlog backlog;

    TurnWrite(Scope scope, Turn turn, @Nullable Backlog backlog) {
        this.conversation = new Conversation(scope, turn.conversation());
        this.turn = turn.id();
        this.key = conversation.keyOf(turn.id());
        this.state = conversation.state();
        String content = Text.isBlank(turn.speaker()) ? turn.text() : turn.speaker() + ": " + turn.text();
        this.episode = Facts.checked(Fact.of(content)
                .withKind(Kind.EPISODE)
                .withActor(turn.speaker())
                .withObservedAt(turn.at()));
        this.backlog = backlog;
    }

    @Override
    public Scope scope() {
        return conversation.scope();
    }

    @Override
    public List<Slot> claims() {
        return List.of(key, state);
    }

    @Override
    public int records() {
        return 1;
    }

    @Override
    public long bytes() {
        return Facts.bytes(episode);
    }

    @Override
    public Written plan(Workspace workspace) {
        Progress progress = Progress.parse(workspace.state(state));
        MemoryRecord head = workspace.head(key);
        long place = head == null
                ? progress.last() + 1
                : head.place()
                        .orElseThrow(() -> new RefusedException("The turn's key holds a record that is not a turn"))
                        .number();
        Written written = PutRules.put(
                workspace, key, episode.withPayload(new Place(conversation.name(), turn, place).toPayload()), false);
        // A replay also moves the counter, which is behind if the turn's first commit landed in part.
        progress = progress.reaching(place);
        if (written.outcome() == Written.Outcome.REVISED) {
            progress = progress.extractedTo(Math.min(progress.extracted(), place - 1));
        }
        workspace.putState(state, progress.format());
        return written;
    }

    @Override
    public void applied(Written written) {
        if (backlog != null) {
            backlog.add(
                    conversation,
                    written.outcome() == Written.Outcome.UNCHANGED
                            ? 0
                            : episode.content().length());
        }
    }
}
