package dev.outrigger.engine;

import dev.outrigger.engine.group.GroupListing;
import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.plan.Plan;
import dev.outrigger.engine.settings.Settings;
import dev.outrigger.engine.state.State;
import java.time.Instant;
import java.util.Map;
import java.util.TreeMap;

/** A plan, and the host that the engine had in mind for each pod that it places, by the pod's name. */
public record Witness(Plan plan, Map<String, String> hosts) {
    public static Witness decide(Cluster cluster, GroupListing groups, Settings settings, Instant now) {
        Map<String, String> hosts = new TreeMap<>();
        Plan plan = Engine.decide(
                cluster,
                groups,
                State.EMPTY,
                settings,
                now,
                room -> room.hosts()
                        .forEach(host -> host.arrivals()
                                .forEach(tenant -> hosts.put(tenant.pod().name(), host.name()))));
        return new Witness(plan, hosts);
    }
}
