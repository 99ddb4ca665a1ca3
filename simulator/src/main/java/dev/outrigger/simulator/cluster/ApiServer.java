package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Cluster;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Deployment;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeEdit;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodDisruptionBudget;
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

/**
 * The {@link ClusterApi} port of the simulated cluster. Calls take no time, are never stale and never time out; tests
 * wrap the port to inject faults.
 */
public final class ApiServer implements ClusterApi {
    private final SimulatedCluster cluster;

    public ApiServer(SimulatedCluster cluster) {
        this.cluster = cluster;
    }

    @Override
    public List<String> unschedulablePods(Deadline deadline) {
        return cluster.unschedulablePods().stream().map(pod -> pod.view().uid()).toList();
    }

    @Override
    public Cluster read(String lastVersion, Deadline deadline) {
        return cluster.snapshot();
    }

    @Override
    public Optional<LiveNode> node(String name, Deadline deadline) {
        return cluster.node(name).map(node -> new LiveNode(node.view, Long.toString(node.resourceVersion)));
    }

    @Override
    public List<Pod> podsOn(String nodeName, Deadline deadline) {
        if (nodeName.isEmpty()) {
            return cluster.snapshot().pods().stream()
                    .filter(pod -> pod.nodeName() == null)
                    .toList();
        }
        return cluster.node(nodeName).stream()
                .flatMap(node -> node.pods().stream())
                .map(SimulatedPod::view)
                .toList();
    }

    @Override
    public List<Node> nodes(Deadline deadline) {
        return cluster.nodes().stream().map(SimulatedNode::view).toList();
    }

    @Override
    public Outcome edit(LiveNode seen, NodeEdit edit, Deadline deadline) {
        SimulatedNode node = cluster.nodes.get(seen.node().name());
        if (node == null) {
            return new Outcome.Refused("node " + seen.node().name() + " not found", false);
        }
        if (!seen.resourceVersion().equals(Long.toString(node.resourceVersion))) {
            return new Outcome.Refused("the object has been modified", true);
        }
        cluster.edit(node, edit, true);
        return Outcome.ACCEPTED;
    }

    /** Checks the PodDisruptionBudget before the UID precondition, as the real API server does. */
    @Override
    public Eviction evict(Pod pod, Duration grace, Deadline deadline) {
        SimulatedPod found = cluster.workloads.stream()
                .flatMap(workload -> workload.pods.stream())
                .filter(candidate -> candidate.name.equals(pod.name())
                        && candidate.workload.namespace().equals(pod.namespace()))
                .findFirst()
                .orElse(null);
        if (found == null) {
            return Eviction.of(Eviction.Result.GONE);
        }
        if (found.workload.pdb().filter(pdb -> refuses(pdb, found)).isPresent()) {
            return new Eviction(
                    Eviction.Result.REFUSED_BY_PDB,
                    "Cannot evict pod as it would violate the pod's disruption budget.");
        }
        if (!found.view().uid().equals(pod.uid())) {
            return Eviction.of(Eviction.Result.GONE);
        }
        cluster.timeline.record(new ClusterEvent.PodEvicted(found, grace));
        cluster.disrupted.add(found.workload);
        cluster.kubelets().disrupt(found, grace);
        return Eviction.of(Eviction.Result.EVICTED);
    }

    @Override
    public Outcome restart(Deployment seen, @Nullable String mark, Deadline deadline) {
        return cluster.restart(seen, mark);
    }

    @Override
    public Outcome setDeletionCost(Pod pod, @Nullable Integer cost, Deadline deadline) {
        if (!cluster.mayPatchPods) {
            return Outcome.Refused.denied("pods is forbidden: cannot patch resource pods");
        }
        cluster.workloads.stream()
                .filter(workload -> workload.podLabels.equals(pod.labels()))
                .flatMap(workload -> workload.pods.stream())
                .filter(found ->
                        found.uid.equals(pod.uid()) && (found.deletionCost == null || found.deletionCost.ours()))
                .forEach(found -> {
                    found.deletionCost = cost == null ? null : new DeletionCost(cost, true);
                    cluster.changed();
                });
        return Outcome.ACCEPTED;
    }

    @Override
    public Outcome setConditions(ProvisioningRequest request, Deadline deadline) {
        return new Outcome.Refused("the simulated cluster has no ProvisioningRequests", false);
    }

    @Override
    public Outcome deleteNode(Node node, Deadline deadline) {
        cluster.node(node.name())
                .filter(found -> found.view.uid().equals(node.uid()))
                .ifPresent(found -> cluster.kubelets().deleteNode(found, true));
        return Outcome.ACCEPTED;
    }

    /**
     * A PDB never blocks a pending, finished or terminating pod, and blocks an unready pod only while the PDB is not
     * met.
     */
    private static boolean refuses(PodDisruptionBudget pdb, SimulatedPod pod) {
        boolean running = pod.isActive() && (pod.status == Pod.Status.READY || pod.status == Pod.Status.UNREADY);
        boolean met = pdb.desiredHealthy() > 0 && pdb.currentHealthy() >= pdb.desiredHealthy();
        return running && pdb.disruptionsAllowed() == 0 && !(pod.status == Pod.Status.UNREADY && met);
    }
}
