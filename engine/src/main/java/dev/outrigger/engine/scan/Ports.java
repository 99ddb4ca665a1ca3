package dev.outrigger.engine.scan;

import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.NodeGroups;
import dev.outrigger.engine.ports.StateStore;

/** The outside world, as a scan sees it. */
public record Ports(ClusterApi cluster, NodeGroups groups, StateStore store, Publisher publisher, Recorder recorder) {

    /** Ports that keep no history. */
    public Ports(ClusterApi cluster, NodeGroups groups, StateStore store, Publisher publisher) {
        this(cluster, groups, store, publisher, Recorder.NONE);
    }

    public Ports recordingTo(Recorder value) {
        return new Ports(cluster, groups, store, publisher, value);
    }
}
