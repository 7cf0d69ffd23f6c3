package dev.hotmemory.backend;

import java.util.List;

/** The answer to a {@link Search}: the candidates of each pool, and those of its state entries that exist. */
public record Found(Pool knowledge, Pool episodes, List<State> states) {}
