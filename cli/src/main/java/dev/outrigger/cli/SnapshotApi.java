package dev.outrigger.cli;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.ProvisioningRequest;
import dev.outrigger.engine.ports.ClusterApi;
import dev.outrigger.engine.ports.Deadline;
import dev.outrigger.engine.ports.Eviction;
import dev.outrigger.engine.ports.LiveNode;
import dev.outrigger.engine.ports.Outcome;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Serves a snapshot as a read-only API server. */
record SnapshotApi(Cluster cluster) implements ClusterApi {
    private static final String READ_ONLY = "a snapshot cannot be changed";

    @Override
    public List<String> unschedulablePods(Deadline deadline) {
        return cluster.pods().stream()
                .filter(pod -> pod.status() == Pod.Status.UNSCHEDULABLE)
                .map(Pod::uid)
                .toList();
    }

    @Override
    public Cluster read(String lastVersion, Deadline deadline) {
        return cluster;
    }

    @Override
    public Optional<LiveNode> node(String name, Deadline deadline) {
        return cluster.nodes().stream()
                .filter(node -> node.name().equals(name))
                .findFirst()
                .map(node -> new LiveNode(node, ""));
    }

    @Override
    public List<Pod> podsOn(String nodeName, Deadline deadline) {
        return cluster.pods().stream()
                .filter(pod -> nodeName.equals(pod.nodeName()))
                .toList();
    }

    @Override
    public List<Node> nodes(Deadline deadline) {
        return cluster.nodes();
    }

    @Override
    public Outcome edit(LiveNode seen, NodeEdit edit, Deadline deadline) {
        return new Outcome.Refused(READ_ONLY, false);
    }

    @Override
    public Eviction evict(Pod pod, Duration grace, Deadline deadline) {
        return new Eviction(Eviction.Result.IMPOSSIBLE, READ_ONLY);
    }

    @Override
    public Outcome restart(Deployment seen, @Nullable String mark, Deadline deadline) {
        return new Outcome.Refused(READ_ONLY, false);
    }

    @Override
    public Outcome setDeletionCost(Pod pod, @Nullable Integer cost, Deadline deadline) {
        return new Outcome.Refused(READ_ONLY, false);
    }

    @Override
    public Outcome deleteNode(Node node, Deadline deadline) {
        return new Outcome.Refused(READ_ONLY, false);
    }

    @Override
    public Outcome setConditions(ProvisioningRequest request, Deadline deadline) {
        return new Outcome.Refused(READ_ONLY, false);
    }
}
