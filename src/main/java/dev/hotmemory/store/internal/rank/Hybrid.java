package dev.hotmemory.store.internal.rank;

import dev.hotmemory.backend.Candidate;
import dev.hotmemory.backend.Pool;
import dev.hotmemory.backend.Search;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.Signal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Scores for {@code HYBRID} and {@code TEXT}: a weighted sum of signals, in which one point more means about e times
 * the odds of being the evidence. docs/ranking.md says how the weights were fitted.
 */
final class Hybrid {
    private static final double MEANING = 3.8;
    private static final double WORDS = 2.3;
    private static final double WORDS_AMONG_TURNS = 3.5;
    private static final double CONTEXT = 3.5;
    private static final double NEARBY = 1.2;
    private static final double REPLY = 1.25;
    private static final double SPEAKER = 2.2;
    private static final double OPENING = 0.9;
    private static final double LENGTH = -0.3;

    /** Without a vector, this much of the word match stands in for the meaning. */
    private static final double WORDS_AS_MEANING = 0.6;

    /** The share of its words that a turn lends, by its place: from four before the borrower to four after it. */
    private static final double[] LENT = {0.73, 0.81, 0.9, 1, 0, 0.7, 0.63, 0.57, 0.51};

    private static final int CONTEXT_PLACES = LENT.length / 2;
    private static final int NEARBY_PLACES = 2;
    private static final int LONG_TURN_LENGTH = 500;
    private static final double HALF_BREVITY_WORDS = 47;
    private static final double GREETING_WORDS = 4;
    private static final double NEWS_WORDS = 12;
    private static final long PAUSE_SECONDS = 3600;

    private final List<Candidate> candidates;
    private final Scores scores;
    private final WordMatch words;
    private final Speakers speakers;

    /** Near 1 where turns are short and lean on each other, near 0 where they are long and stand alone. */
    private final double brevity;

    /** Meaning and words as one number, which is how a turn is compared with its neighbours. */
    private final double[] match;

    private final boolean[] found;

    private Hybrid(Search search, List<Pool> pools, List<Candidate> candidates) {
        this.candidates = candidates;
        scores = new Scores(candidates);
        words = new WordMatch(search.terms(), pools, candidates);
        speakers = new Speakers(search);
        brevity = 1 / (1 + words.meanWords() / HALF_BREVITY_WORDS);
        match = new double[candidates.size()];
        found = new boolean[candidates.size()];
    }

    static Scores score(Search search, List<Pool> pools, List<Candidate> candidates) {
        var hybrid = new Hybrid(search, pools, candidates);
        Collection<List<Seat>> conversations = conversations(candidates);
        hybrid.scoreAlone(search.ranking(), new MeaningMatch(pools), !conversations.isEmpty());
        for (List<Seat> turns : conversations) {
            for (int position = 0; position < turns.size(); position++) {
                hybrid.scoreAmongNeighbours(turns, position);
            }
        }
        return hybrid.scores;
    }

    private void scoreAlone(Ranking ranking, MeaningMatch meanings, boolean amongTurns) {
        // A turn's own words are part of its context, so they carry that weight too.
        double wordsWeight = amongTurns ? WORDS_AMONG_TURNS + CONTEXT * brevity : WORDS;
        for (int i = 0; i < match.length; i++) {
            double meaning = ranking == Ranking.TEXT ? Double.NaN : meanings.of(candidates.get(i));
            boolean hasVector = !Double.isNaN(meaning);
            found[i] = hasVector || words.of(i) > 0 || candidates.get(i).textScore() > 0;
            if (found[i]) {
                meaning = hasVector ? meaning : WORDS_AS_MEANING * words.of(i);
                scores.add(i, hasVector ? Signal.MEANING : Signal.WORDS, MEANING * meaning);
                scores.add(i, Signal.WORDS, wordsWeight * words.of(i));
                match[i] = 2 * meaning + words.of(i);
            }
        }
    }

    private void scoreAmongNeighbours(List<Seat> turns, int position) {
        Seat seat = turns.get(position);
        int self = seat.candidate;
        Candidate turn = candidates.get(self);
        WordMatch.Borrowing context = words.borrowing(self);
        double nearby = match[self];
        double reply = 0;
        boolean opening = turn.place() == 1;
        int end = Math.min(turns.size(), position + CONTEXT_PLACES + 1);
        for (int at = Math.max(0, position - CONTEXT_PLACES); at < end; at++) {
            Seat neighbour = turns.get(at);
            int other = neighbour.candidate;
            long offset = neighbour.place - seat.place;
            if (offset < -CONTEXT_PLACES || offset > CONTEXT_PLACES) {
                continue;
            }
            if (Math.abs(neighbour.second - seat.second) > PAUSE_SECONDS) {
                opening |= offset == -1;
                continue;
            }
            context.from(other, LENT[(int) offset + CONTEXT_PLACES]);
            nearby = Math.abs(offset) <= NEARBY_PLACES ? Math.max(nearby, match[other]) : nearby;
            reply = offset == -1 ? words.of(other) : reply;
        }
        if (found[self] || context.gain() > 0) {
            scores.add(self, Signal.CONTEXT, CONTEXT * brevity * context.gain());
            scores.add(self, Signal.NEARBY, NEARBY * (nearby - match[self]));
            scores.add(self, Signal.REPLY, REPLY * brevity * reply);
            scores.add(self, Signal.SPEAKER, SPEAKER * speakers.named(turn.actor()));
            scores.add(self, Signal.OPENING, opening ? OPENING * news(turn) : 0);
            scores.add(self, Signal.LENGTH, LENGTH * Math.log(Math.max(1, (double) turn.length() / LONG_TURN_LENGTH)));
        }
    }

    /** From 0 for a bare greeting to 1 for a turn long enough to tell something. */
    private static double news(Candidate turn) {
        return Math.max(0, Math.min(1, (turn.words() - GREETING_WORDS) / (NEWS_WORDS - GREETING_WORDS)));
    }

    /** Each conversation's turns, by place. */
    private static Collection<List<Seat>> conversations(List<Candidate> candidates) {
        record Conversation(Scope scope, String name) {}
        Map<Conversation, List<Seat>> conversations = new HashMap<>();
        for (int i = 0; i < candidates.size(); i++) {
            Candidate turn = candidates.get(i);
            if (turn.conversation() != null) {
                conversations
                        .computeIfAbsent(
                                new Conversation(turn.id().scope(), turn.conversation()), unused -> new ArrayList<>())
                        .add(new Seat(
                                i,
                                turn.place(),
                                turn.at() == null ? Double.NaN : turn.at().getEpochSecond()));
            }
        }
        conversations.values().forEach(turns -> turns.sort((a, b) -> Long.compare(a.place, b.place)));
        return conversations.values();
    }

    /** Where and when a candidate stands in its conversation. No pause is seen beside a turn whose time is NaN. */
    private record Seat(int candidate, long place, double second) {}
}
