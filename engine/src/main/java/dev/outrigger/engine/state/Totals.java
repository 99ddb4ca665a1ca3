package dev.outrigger.engine.state;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/**
 * Running sums for the counters among the metrics. They are stored because a function has many short-lived instances, and counters of their own would
 * each be a series that starts at zero.
 *
 * @param nodesRemoved by the reason, as reports spell it
 * @param waits for each of {@link #WAIT_BOUNDS}, and then for longer ones, how many pods waited that long for a new node
 * @param waitsUntil the nodes that were ready by this time have been counted in {@code waits}
 */
public record Totals(
        Instant since,
        long nodesAdded,
        Map<String, Long> nodesRemoved,
        long failedScaleUps,
        long evictions,
        List<Long> waits,
        long secondsWaited,
        Instant waitsUntil) {

    /** In seconds. They are part of the stored format. */
    public static final List<Integer> WAIT_BOUNDS = List.of(30, 60, 90, 120, 180, 300, 600, 900, 1800);

    public static Totals startingAt(Instant time) {
        return new Totals(time, 0, Map.of(), 0, 0, Collections.nCopies(WAIT_BOUNDS.size() + 1, 0L), 0, time);
    }
}
