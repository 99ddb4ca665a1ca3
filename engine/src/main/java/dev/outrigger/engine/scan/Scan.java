package dev.outrigger.engine.scan;

import dev.outrigger.engine.Engine;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.State;
import java.util.List;

/** One invocation: lease, observe, decide, record the intent, act, record the result, publish, release. */
public final class Scan {
    private Scan() {}

    public static ScanResult run(Ports ports, Settings settings, Invocation invocation) {
        State state = ports.store().load(invocation.deadline()).state();
        Cluster cluster = ports.cluster().read("", invocation.deadline());
        Plan plan = Engine.decide(
                cluster,
                ports.groups().list(cluster.nodes(), invocation.deadline()),
                state,
                settings,
                invocation.clock().instant());
        return new ScanResult.Completed(invocation.mode(), cluster, plan, List.of(), plan.notices(), state);
    }
}
