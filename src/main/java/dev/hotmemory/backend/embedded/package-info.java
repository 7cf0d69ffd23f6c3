/**
 * The backend that needs no server. Three layers, each using only the one below:
 *
 * <ul>
 *   <li>search: {@code Searches} builds and scores indexes, and {@code CacheUpdates} keeps them current;
 *   <li>storage: a {@code Writer} and {@code Reader}s keep immutable rows, and {@code Entries} that point to them;
 *   <li>SQLite: {@code Storage} opens connections, and {@code Sql} runs statements.
 * </ul>
 */
@NullMarked
package dev.hotmemory.backend.embedded;

import org.jspecify.annotations.NullMarked;
