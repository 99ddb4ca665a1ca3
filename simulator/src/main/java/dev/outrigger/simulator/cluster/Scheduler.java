package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The simulated scheduler. It shares no code with the engine's filters, so each checks the other. Like kube-scheduler
 * it takes a node with the best {@link NodeScores} and binds shortly afterwards, so a pod can be bound to a node that
 * was just tainted. It does not preempt.
 */
public final class Scheduler {
    private static final String KUBERNETES_TAINTS = "node.kubernetes.io/";
    private static final Comparator<SimulatedPod> QUEUE_ORDER = Comparator.comparingLong(
                    (SimulatedPod pod) -> -(long) pod.shape().priority())
            .thenComparingLong(pod -> pod.serial);

    Duration bindingTime = Duration.ofMillis(500);

    private final SimulatedCluster cluster;
    private final Kubelets kubelets;
    private final SplittableRandom ties;

    Scheduler(SimulatedCluster cluster, Kubelets kubelets, SplittableRandom ties) {
        this.cluster = cluster;
        this.kubelets = kubelets;
        this.ties = ties;
    }

    /** Whether a new pod of the workload could go to the node now. */
    public boolean fits(Workload workload, SimulatedNode node) {
        return fits(workload, workload.shape(), node)
                && zonesFor(workload, null).test(node.view.labels());
    }

    void schedule() {
        List<SimulatedPod> queue = new ArrayList<>();
        for (Workload workload : cluster.workloads) {
            for (SimulatedPod pod : workload.pods) {
                if (pod.node == null) {
                    queue.add(pod);
                }
            }
        }
        queue.sort(QUEUE_ORDER);
        SimulatedPod rejected = null;
        for (SimulatedPod pod : queue) {
            boolean sameAnswer =
                    rejected != null && rejected.workload.equals(pod.workload) && rejected.shape.equals(pod.shape);
            List<SimulatedNode> best = sameAnswer ? List.of() : bestNodes(pod);
            if (best.isEmpty()) {
                reject(pod);
                rejected = pod;
            } else {
                assume(pod, best.get(ties.nextInt(best.size())));
                rejected = null;
            }
        }
    }

    /** The nodes among which the scheduler would choose at random. Empty if the pod fits none. */
    List<SimulatedNode> bestNodes(SimulatedPod pod) {
        Predicate<Labels> zones = zonesFor(pod.workload(), null);
        List<SimulatedNode> feasible = new ArrayList<>();
        for (SimulatedNode node : cluster.nodes.values()) {
            if (fits(pod.workload(), pod.shape(), node) && zones.test(node.view.labels())) {
                feasible.add(node);
            }
        }
        return NodeScores.best(pod, feasible);
    }

    /**
     * As in kube-scheduler, topology spread counts the zones of tainted and unready nodes, and ignores terminating
     * pods.
     */
    Predicate<Labels> zonesFor(Workload workload, @Nullable Labels furtherNode) {
        String volumeZone = workload.volumeZone().orElse(null);
        if (volumeZone != null) {
            return labels -> labels.has(WellKnownLabels.ZONE, volumeZone);
        }
        if (workload.affinityTarget != null) {
            Set<String> zones = new HashSet<>();
            for (SimulatedPod pod : workload.affinityTarget.pods) {
                if (pod.node != null && pod.status != Pod.Status.FINISHED) {
                    zones.add(WellKnownLabels.zoneOf(pod.node.view.labels()));
                }
            }
            return labels -> zones.contains(WellKnownLabels.zoneOf(labels));
        }
        if (workload.shape().spread().isEmpty()) {
            return labels -> true;
        }
        Map<String, Integer> pods = new HashMap<>();
        Stream.concat(cluster.nodes.values().stream().map(node -> node.view.labels()), Stream.ofNullable(furtherNode))
                .filter(labels ->
                        labels.containsAll(workload.shape().nodeSelector()) && labels.has(WellKnownLabels.ZONE))
                .forEach(labels -> pods.put(WellKnownLabels.zoneOf(labels), 0));
        for (SimulatedPod pod : workload.pods) {
            if (pod.node != null && pod.isActive()) {
                pods.merge(WellKnownLabels.zoneOf(pod.node.view.labels()), 1, Integer::sum);
            }
        }
        Integer least = pods.values().stream().min(Comparator.naturalOrder()).orElse(0);
        return labels -> least.equals(pods.get(WellKnownLabels.zoneOf(labels)));
    }

    private void assume(SimulatedPod pod, SimulatedNode node) {
        pod.node = node;
        node.add(pod);
        cluster.timeline.after(bindingTime, () -> {
            if (pod.exists() && node.equals(pod.node)) {
                kubelets.bind(pod, node);
            }
        });
    }

    private void reject(SimulatedPod pod) {
        if (pod.status != Pod.Status.UNSCHEDULABLE) {
            cluster.timeline.record(new ClusterEvent.PodUnschedulable(pod));
            pod.status = Pod.Status.UNSCHEDULABLE;
            cluster.changed();
        }
    }

    private static boolean fits(Workload workload, PodShape shape, SimulatedNode node) {
        boolean passesCordon = workload.kind() == Workload.Kind.DAEMON_SET
                || !node.view.cordoned()
                || shape.tolerates(Taint.of(KUBERNETES_TAINTS + "unschedulable", "", Taint.NO_SCHEDULE));
        return passesCordon
                && admits(workload, shape, node.view.labels(), node.view.taints())
                && hasCapacity(shape.requests(), node)
                && (shape.antiAffinity().isEmpty() || siblings(workload, node) == 0);
    }

    static boolean admits(Workload workload, PodShape shape, Labels labels, List<Taint> taints) {
        for (Taint taint : taints) {
            boolean tolerated =
                    workload.kind() == Workload.Kind.DAEMON_SET && taint.key().startsWith(KUBERNETES_TAINTS);
            if (taint.blocksScheduling() && !tolerated && !shape.tolerates(taint)) {
                return false;
            }
        }
        return labels.containsAll(shape.nodeSelector());
    }

    private static boolean hasCapacity(Resources requests, SimulatedNode node) {
        for (int index = 0; index < requests.size(); index++) {
            if (requests.amountAt(index) > free(node, requests.nameAt(index))) {
                return false;
            }
        }
        return free(node, Resources.PODS) > 0;
    }

    private static long free(SimulatedNode node, String resource) {
        return node.view.allocatable().get(resource) - node.requested(resource);
    }

    private static long siblings(Workload workload, SimulatedNode node) {
        return node.pods.stream()
                .filter(pod -> pod.workload().equals(workload) && pod.status != Pod.Status.FINISHED)
                .count();
    }
}
