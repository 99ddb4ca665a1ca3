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
        Resources daemons = cluster.workloads().stream()
                .filter(daemon -> daemon.kind() == Workload.Kind.DAEMON_SET
                        && Scheduler.admits(daemon, node.labels(), node.taints()))
                .map(daemon -> daemon.shape().requests())
                .reduce(Resources.NONE, Resources::plus);
        return of(
                workload,
                node.allocatable().cpu() - daemons.cpu(),
                node.allocatable().memory() - daemons.memory());
    }

    /** How many more a node takes now. */
    static long ofNode(Workload workload, SimulatedNode node) {
        return Scheduler.fits(workload, node)
                ? of(workload, free(node, Resources.CPU), free(node, Resources.MEMORY))
                : 0;
    }

    static long free(SimulatedNode node, String resource) {
        return node.view().allocatable().get(resource) - node.requested(resource);
    }

    /** The fuller of CPU and memory. */
    static double utilization(Node node, List<Pod> pods) {
        Resources requested = pods.stream()
                .filter(pod -> !pod.isFinished() && !pod.isTerminating())
                .map(pod -> pod.shape().requests())
                .reduce(Resources.NONE, Resources::plus);
        return Math.max(
                (double) requested.cpu() / node.allocatable().cpu(),
                (double) requested.memory() / node.allocatable().memory());
    }

    private static long of(Workload workload, long cpu, long memory) {
        Resources each = workload.shape().requests();
        long pods = Math.min(cpu / each.cpu(), memory / each.memory());
        return workload.shape().antiAffinity().isEmpty() ? pods : Math.min(pods, 1);
    }
}
