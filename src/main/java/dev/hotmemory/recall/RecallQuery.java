package dev.hotmemory.recall;

import static java.util.Objects.requireNonNull;

import dev.hotmemory.model.Reranker;
import dev.hotmemory.value.Filter;
import dev.hotmemory.value.Ranking;
import dev.hotmemory.value.Scope;
import dev.hotmemory.value.TimeRange;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What to recall. Immutable: each {@code with} method returns a copy. It is checked when it runs. */
public final class RecallQuery {
    /** Changed only by {@link #with}, before the query that holds it is made. */
    final Settings settings;

    static final class Settings implements Cloneable {
        String text = "";
        List<Scope> scopes = List.of();
        int limit = 10;

        @Nullable
        Budget characters;

        @Nullable
        Budget tokens;

        @Nullable
        Budget chunks;

        @Nullable
        Instant asOf;

        @Nullable
        Instant askedAt;

        Episodes episodes = Episodes.SEARCH;
        Ranking ranking = Ranking.HYBRID;
        Filter filter = Filter.any();

        @Nullable
        TimeRange window;

        Recency recency = Recency.NONE;

        @Nullable
        Reranker reranker;

        Map<Floor, Double> floors = Map.of();

        @Nullable
        Renderer renderer;

        @Nullable
        Budget evidence;

        boolean graph;
        boolean prefersObservations;
        boolean sources;
        boolean explained;
        Duration deadline = Duration.ofSeconds(5);

        /** How many results of each pool are needed in the end. More than the limit, if some may give way to an observation. */
        int wanted() {
            return prefersObservations ? (int) Math.min(Integer.MAX_VALUE, 2L * limit) : limit;
        }

        /** The block's budgets. The default one applies only when none is set. */
        List<Budget> budgets() {
            List<Budget> set =
                    Stream.of(characters, tokens).filter(Objects::nonNull).toList();
            return set.isEmpty() ? List.of(Budget.characters(2000)) : set;
        }

        @Override
        protected Settings clone() {
            try {
                return (Settings) super.clone();
            } catch (CloneNotSupportedException e) {
                throw new AssertionError(e);
            }
        }
    }

    private RecallQuery(Settings settings) {
        this.settings = settings;
    }

    /** Searches the scopes and all below them. At least one is required. */
    public static RecallQuery of(String query, Scope... scopes) {
        var settings = new Settings();
        settings.text = requireNonNull(query, "query");
        settings.scopes = List.of(scopes);
        return new RecallQuery(settings);
    }

    public String query() {
        return settings.text;
    }

    public List<Scope> scopes() {
        return settings.scopes;
    }

    /** The most facts, and the most episodes. The default is 10 of each. */
    public RecallQuery withLimit(int limit) {
        return with(copy -> copy.limit = limit);
    }

    /** The most code points in the block. The default is 2,000, unless there is a token budget. */
    public RecallQuery withBudget(int characters) {
        return with(copy -> copy.characters = Budget.characters(characters));
    }

    /** The most tokens in the block. */
    public RecallQuery withTokenBudget(int tokens, TokenCounter counter) {
        return with(copy -> copy.tokens = new Budget(tokens, requireNonNull(counter)));
    }

    /** Answers with what was true at that time: for each key, the revision that was valid then. */
    public RecallQuery withAsOf(Instant time) {
        return with(copy -> copy.asOf = requireNonNull(time));
    }

    /** The default is {@link Episodes#SEARCH}. */
    public RecallQuery withEpisodes(Episodes episodes) {
        return with(copy -> copy.episodes = requireNonNull(episodes));
    }

    /** The default is {@link Ranking#HYBRID}, which is {@link Ranking#TEXT} without an embedder. */
    public RecallQuery withRanking(Ranking ranking) {
        return with(copy -> copy.ranking = requireNonNull(ranking));
    }

    /** Searches only matching records. */
    public RecallQuery withFilter(Filter filter) {
        return with(copy -> copy.filter = requireNonNull(filter));
    }

    /** Also searches the records that began in this window, and favours them. To exclude the rest, use a filter. */
    public RecallQuery withTimeWindow(TimeRange window) {
        return with(copy -> copy.window = requireNonNull(window));
    }

    public RecallQuery withRecency(Recency recency) {
        return with(copy -> copy.recency = requireNonNull(recency));
    }

    /** The time from which recency counts. The default is the as-of time, or else the clock's. */
    public RecallQuery withAskedAt(Instant time) {
        return with(copy -> copy.askedAt = requireNonNull(time));
    }

    /** Has the best 100 facts and 100 episodes (or the limit, if that is more) reordered by a model. */
    public RecallQuery withReranker(Reranker reranker) {
        return with(copy -> copy.reranker = requireNonNull(reranker));
    }

    /** Drops results whose score is below {@code minimum}. Several floors must all be met. */
    public RecallQuery withFloor(Floor score, double minimum) {
        return with(copy -> {
            copy.floors = new HashMap<>(copy.floors);
            copy.floors.put(requireNonNull(score), minimum);
        });
    }

    /** Also returns the episodes that the facts cite, as {@link Recall#chunks()}, within code points of their own. */
    public RecallQuery withChunkBudget(int characters) {
        return with(copy -> copy.chunks = Budget.characters(characters));
    }

    public RecallQuery withChunkBudget(int tokens, TokenCounter counter) {
        return with(copy -> copy.chunks = new Budget(tokens, requireNonNull(counter)));
    }

    /** Also reaches facts that share an entity with the best hits, in at most one more read. */
    public RecallQuery withGraph() {
        return with(copy -> copy.graph = true);
    }

    /** Has an observation that ranks within twice the limit take the place of its source facts. */
    public RecallQuery withObservationsPreferred() {
        return with(copy -> copy.prefersObservations = true);
    }

    /** Also returns the observations' source facts, as {@link Recall#evidence()}, within code points of their own. */
    public RecallQuery withEvidenceBudget(int characters) {
        return with(copy -> copy.evidence = Budget.characters(characters));
    }

    public RecallQuery withEvidenceBudget(int tokens, TokenCounter counter) {
        return with(copy -> copy.evidence = new Budget(tokens, requireNonNull(counter)));
    }

    /** Shows each record's sources on its line. */
    public RecallQuery withSources() {
        return with(copy -> copy.sources = true);
    }

    public RecallQuery withRenderer(Renderer renderer) {
        return with(copy -> copy.renderer = requireNonNull(renderer));
    }

    /** Fills {@link Recall#explanations()}. It changes no result and costs no extra read. */
    public RecallQuery withExplanation() {
        return with(copy -> copy.explained = true);
    }

    /** How long after its start a recall stops waiting for the embedder and the reranker. The default is 5 seconds. */
    public RecallQuery withDeadline(Duration deadline) {
        return with(copy -> copy.deadline = requireNonNull(deadline));
    }

    private RecallQuery with(Consumer<Settings> change) {
        Settings copy = settings.clone();
        change.accept(copy);
        return new RecallQuery(copy);
    }

    @Override
    public String toString() {
        return "RecallQuery[" + settings.ranking + ", limit " + settings.limit + "]";
    }
}
