package dev.hotmemory.backend;

import java.util.List;

/**
 * A search that the backend ranked itself.
 *
 * @param ranked best first; if the pools are ranked apart, the knowledge and then the episodes
 */
public record Answer(List<Ranked> ranked, List<State> states) {}
