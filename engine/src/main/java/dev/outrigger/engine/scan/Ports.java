package dev.outrigger.engine.scan;

import dev.outrigger.engine.port.ClusterApi;
import dev.outrigger.engine.port.NodeGroups;
import dev.outrigger.engine.port.Publisher;
import dev.outrigger.engine.port.StateStore;

/** The outside world, as a scan sees it. */
public record Ports(ClusterApi cluster, NodeGroups groups, StateStore store, Publisher publisher) {}
