package dev.outrigger.runtime;

import dev.outrigger.engine.BadInputException;
import dev.outrigger.engine.group.StaticGroups;
import dev.outrigger.engine.port.ClusterApi;
import dev.outrigger.engine.port.NodeGroups;
import dev.outrigger.engine.port.Publisher;
import dev.outrigger.engine.port.StateStore;
import dev.outrigger.engine.scan.Mode;
import dev.outrigger.engine.scan.Ports;

/** One cluster's API server and node groups, connected. */
public record Adapters(ClusterApi cluster, NodeGroups groups, Publisher publisher) {
    /** Refuses to act on static groups here, before a scan could drain a node whose machine nothing can end. */
    public Ports ports(StateStore store, Mode mode) {
        if (mode == Mode.ACT && groups instanceof StaticGroups) {
            throw new BadInputException(
                    "provider static only plans; to act, set provider to the cluster's cloud or machine API");
        }
        return new Ports(cluster, groups, store, publisher);
    }
}
