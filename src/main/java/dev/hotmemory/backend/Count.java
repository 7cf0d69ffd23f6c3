package dev.hotmemory.backend;

import dev.hotmemory.value.Kind;
import dev.hotmemory.value.Scope;
import java.time.Instant;

/**
 * How many records of one kind an exact scope has.
 *
 * @param listed 0 if all its rows are lapsed or superseded
 * @param lastWrite the latest {@code createdAt} of any of its rows
 */
public record Count(Scope scope, Kind kind, long listed, Instant lastWrite) {}
