package dev.outrigger.simulator.faults;

import dev.outrigger.engine.group.NodeTemplate;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.simulator.cloud.Group;
import dev.outrigger.simulator.cluster.Scheduler;
import dev.outrigger.simulator.cluster.SimulatedCluster;
import dev.outrigger.simulator.cluster.SimulatedNode;
import dev.outrigger.simulator.cluster.Workload;
import java.util.List;

/** The referee's own arithmetic of what fits where. */
final class Capacity {
    private Capacity() {}

    /** How many pods of a workload a new node of the group takes, beside its DaemonSet pods. */
    static long ofNewNode(Workload workload, Group group, SimulatedCluster cluster) {
        NodeTemplate node = group.template();
        if (!Scheduler.admits(workload, node.labels(), node.taints())) {
            return 0;
        }
        return of(workload, ofNewNode(group, cluster));
    }

    /** What the DaemonSet pods leave of a new node. */
    static Resources ofNewNode(Group group, SimulatedCluster cluster) {
        NodeTemplate node = group.template();
        Resources daemons = cluster.workloads().stream()
                .filter(daemon -> daemon.kind() == Workload.Kind.DAEMON_SET
                        && Scheduler.admits(daemon, node.labels(), node.taints()))
                .map(daemon -> daemon.shape().requests())
                .reduce(Resources.NONE, Resources::plus);
        return Resources.of(
                node.allocatable().cpu() - daemons.cpu(), node.allocatable().memory() - daemons.memory());
    }

    /** How many more a node takes now. */
    static long ofNode(Workload workload, SimulatedNode node) {
        return Scheduler.fits(workload, node) ? of(workload, free(node)) : 0;
    }

    static Resources free(SimulatedNode node) {
        Resources all = node.view().allocatable();
        return Resources.of(all.cpu() - node.requested(Resources.CPU), all.memory() - node.requested(Resources.MEMORY));
    }

    static boolean isOf(Workload workload, Pod pod) {
        return workload.key().equals(pod.namespace() + "/" + pod.labels().get("app"));
    }

    /** By those that are neither finished nor stopping. */
    static Resources requested(List<Pod> pods) {
        return pods.stream()
                .filter(pod -> !pod.isFinished() && !pod.isTerminating())
                .map(pod -> pod.shape().requests())
                .reduce(Resources.NONE, Resources::plus);
    }

    /** The fuller of CPU and memory. */
    static double utilization(Node node, List<Pod> pods) {
        Resources requested = requested(pods);
        return Math.max(
                (double) requested.cpu() / node.allocatable().cpu(),
                (double) requested.memory() / node.allocatable().memory());
    }

    /** How many pods with these requests the room holds. */
    static long of(Resources each, Resources room) {
        return Math.min(room.cpu() / each.cpu(), room.memory() / each.memory());
    }

    static long of(Workload workload, Resources room) {
        long pods = of(workload.shape().requests(), room);
        return workload.shape().antiAffinity().isEmpty() ? pods : Math.min(pods, 1);
    }
}
