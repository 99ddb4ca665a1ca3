package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/**
 * The scheduler, written apart from the engine's placement rules so that each checks the other. Like the real one it
 * spreads pods, and binds a moment after it has chosen, so a pod can land on a node that has just been tainted. It does
 * not preempt.
 */
public final class Scheduler {
    private static final String KUBERNETES_TAINTS = "node.kubernetes.io/";

    private final SimulatedCluster cluster;
    private final Kubelets kubelets;
    private Duration bindingTime = Duration.ofMillis(500);

    Scheduler(SimulatedCluster cluster, Kubelets kubelets) {
        this.cluster = cluster;
        this.kubelets = kubelets;
    }

    public void bindsIn(Duration time) {
        bindingTime = time;
    }

    /** Whether a new pod of the workload could go to the node now. */
    public static boolean fits(Workload workload, SimulatedNode node) {
        return fits(workload, workload.shape(), node);
    }

    /** Whether a node's labels and taints let a pod in, whatever room it has. */
    public static boolean admits(Workload workload, Labels labels, List<Taint> taints) {
        return admits(workload, workload.shape(), labels, taints);
    }

    void schedule() {
        List<SimulatedPod> queue = cluster.workloads.stream()
                .flatMap(workload -> workload.pods.stream())
                .filter(pod -> pod.node == null)
                .sorted(Comparator.comparingLong((SimulatedPod pod) -> -(long) pod.shape.priority())
                        .thenComparingLong(pod -> pod.serial))
                .toList();
        for (SimulatedPod pod : queue) {
            cluster.nodes.values().stream()
                    .filter(node -> fits(pod.workload, pod.shape, node))
                    .max(Comparator.comparingDouble(node -> score(pod, node)))
                    .ifPresentOrElse(node -> assume(pod, node), () -> reject(pod));
        }
    }

    private void assume(SimulatedPod pod, SimulatedNode node) {
        pod.node = node;
        node.pods.add(pod);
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
        boolean passesCordon = workload.kind == Workload.Kind.DAEMON_SET
                || !node.view.cordoned()
                || shape.tolerates(Taint.of(KUBERNETES_TAINTS + "unschedulable", "", Taint.NO_SCHEDULE));
        return passesCordon
                && admits(workload, shape, node.view.labels(), node.view.taints())
                && hasRoom(shape.requests(), node)
                && (shape.antiAffinity().isEmpty() || siblings(workload, node) == 0);
    }

    private static boolean admits(Workload workload, PodShape shape, Labels labels, List<Taint> taints) {
        for (Taint taint : taints) {
            boolean excused =
                    workload.kind == Workload.Kind.DAEMON_SET && taint.key().startsWith(KUBERNETES_TAINTS);
            if (taint.repels() && !excused && !shape.tolerates(taint)) {
                return false;
            }
        }
        return labels.containsAll(shape.nodeSelector());
    }

    private static boolean hasRoom(Resources requests, SimulatedNode node) {
        for (int index = 0; index < requests.size(); index++) {
            if (requests.amountAt(index) > free(node, requests.nameAt(index))) {
                return false;
            }
        }
        return free(node, Resources.PODS) > 0;
    }

    /** The default profile's weights: 3 for no soft taint, 2 for few siblings, 1 for free room. */
    private static double score(SimulatedPod pod, SimulatedNode node) {
        boolean discouraged = node.view.taints().stream().anyMatch(taint -> !pod.shape.tolerates(taint));
        Resources allocatable = node.view.allocatable();
        double room = ((double) free(node, Resources.CPU) / allocatable.cpu()
                        + (double) free(node, Resources.MEMORY) / allocatable.memory())
                / 2;
        return (discouraged ? 0 : 3) + 2.0 / (1 + siblings(pod.workload, node)) + room;
    }

    private static long free(SimulatedNode node, String resource) {
        return node.view.allocatable().get(resource) - node.requested(resource);
    }

    private static long siblings(Workload workload, SimulatedNode node) {
        return node.pods.stream()
                .filter(pod -> pod.workload.equals(workload) && pod.status != Pod.Status.FINISHED)
                .count();
    }
}
