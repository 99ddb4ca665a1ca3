package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.Workloads;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.model.DeletionCost;
import dev.outrigger.engine.model.Pod;
import java.util.List;

/**
 * What it is worth, in money, not to evict a pod. An ordinary pod is worth {@code consolidationEvictionCost} of what an
 * average pod costs.
 */
public final class EvictionCosts {
    /** Each factor of this much in a pod's priority or deletion cost adds the worth of one ordinary pod. */
    private static final double STEP = 1000;

    private final Workloads workloads;
    private final double ofOrdinaryPod;

    public EvictionCosts(ClusterState cluster, List<Candidate> nodes) {
        workloads = cluster.workloads();
        List<Candidate> managed = nodes.stream()
                .filter(node -> cluster.pool(node.stateNode().pool()) != null)
                .toList();
        double worth = managed.stream()
                .mapToDouble(node -> NodeValue.of(node, cluster).worth())
                .sum();
        int pods = managed.stream().mapToInt(node -> node.utilization().pods()).sum();
        ofOrdinaryPod = worth
                / Math.max(1, pods)
                * cluster.settings()
                        .get(SavingOptions.CONSOLIDATION_EVICTION_COST)
                        .toSeconds()
                / 3600;
    }

    public double ofDraining(List<Candidate> nodes) {
        return ofOrdinaryPod
                * nodes.stream()
                        .flatMap(node -> node.stateNode().pods().stream())
                        .filter(pod -> workloads.drainClass(pod).isEvicted())
                        .mapToDouble(EvictionCosts::weight)
                        .sum();
    }

    private static double weight(Pod pod) {
        DeletionCost cost = pod.deletionCost();
        return factor(pod.shape().priority()) * factor(cost == null || cost.ours() ? 0 : cost.value());
    }

    /** Both numbers run to two billion, and people use any part of that range, so they count by their logarithm. */
    private static double factor(int number) {
        double factor = 1 + Math.log1p(Math.abs((double) number)) / Math.log(STEP);
        return number < 0 ? 1 / factor : factor;
    }
}
