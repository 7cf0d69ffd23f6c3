package dev.hotmemory.recall;

import java.time.Duration;
import java.util.Map;

/**
 * Where a recall's time went. A stage that did not run is absent.
 *
 * @param phases longest first; they do not overlap, and add up to the total
 * @param diagnostics times inside a phase, which are not part of that sum
 */
public record Timings(Duration total, Map<String, Duration> phases, Map<String, Duration> diagnostics) {}
