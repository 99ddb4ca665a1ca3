package dev.outrigger.simulator.replay;

import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a replay measured. The four totals leave out the warm-up, and the lists include it.
 *
 * @param cost after discounts, with the Savings Plans' commitments and without reserved nodes; null if
 *     it would include a node with no price
 * @param bound what the cheapest fractional nodes for each minute's requests cost; null if a group that could hold them
 *     has no price
 * @param podMinutesPending the time that pods spent unschedulable
 * @param notices what the user should know of the configuration
 */
public record ReplayResult(
        Duration length,
        Duration warmUp,
        @Nullable Double cost,
        @Nullable Double bound,
        int evictions,
        double podMinutesPending,
        List<NodeLife> nodes,
        List<Minute> minutes,
        List<Unplaceable> unplaceable,
        List<String> notices) {

    /** One node's times in seconds. A time is null if the trace ended first, or the node did. */
    public record NodeLife(
            String nodeGroup,
            long orderedAt,
            @Nullable Long readyAt,
            @Nullable Long endedAt) {}

    /** One minute's evictions, and its means of everything else. */
    public record Minute(
            @Nullable Double hourlyCost,
            @Nullable Double hourlyBound,
            double nodes,
            int evictions,
            double pendingPods) {}

    /** A workload's pods that would not fit an empty node of any group. They wait, and the bound leaves them out. */
    public record Unplaceable(String workload, int pods) {}

    public @Nullable Double costOverBound() {
        return cost == null || bound == null || bound == 0 ? null : Double.valueOf(cost / bound);
    }
}
