package dev.outrigger.engine;

import dev.outrigger.engine.group.GroupListing;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.List;
import java.util.Map;

/** The decision: a pure function, with no I/O, no clock and no unseeded randomness. */
public final class Engine {
    private Engine() {}

    public static Plan decide(Cluster cluster, GroupListing groups, State state, Settings settings, Instant now) {
        return new Plan(now, List.of(), List.of(), List.of(), List.of(), List.of(), Map.of(), List.of(), state);
    }
}
