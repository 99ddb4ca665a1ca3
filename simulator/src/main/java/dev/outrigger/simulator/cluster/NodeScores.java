package dev.outrigger.simulator.cluster;

import dev.outrigger.engine.model.PodShape;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.model.Taint;
import dev.outrigger.engine.model.WellKnownLabels;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The score plugins of kube-scheduler 1.34's default profile, with its weights and its rounding. The plugins for images,
 * volumes and preferred affinities are left out, since they give every simulated node the same score.
 */
final class NodeScores {
    private static final long MAX_SCORE = 100;
    private static final int TAINT_WEIGHT = 3;
    private static final int SPREAD_WEIGHT = 2;
    private static final int DEFAULT_HOST_SKEW = 3;
    private static final int DEFAULT_ZONE_SKEW = 5;

    private NodeScores() {}

    /** The nodes that share the highest score, among those that passed the filters. */
    static List<SimulatedNode> best(SimulatedPod pod, List<SimulatedNode> feasible) {
        if (feasible.size() < 2) {
            return feasible;
        }
        long[] taints = taintToleration(pod.shape, feasible);
        long[] spread = topologySpread(pod, feasible);
        Usage added = Usage.of(pod.shape.requests());
        List<SimulatedNode> best = new ArrayList<>();
        long highest = -1;
        for (int index = 0; index < feasible.size(); index++) {
            SimulatedNode node = feasible.get(index);
            Usage after = node.usage().plus(added);
            long score = TAINT_WEIGHT * taints[index]
                    + SPREAD_WEIGHT * spread[index]
                    + leastAllocated(after, node.view.allocatable())
                    + (added.cpu() == 0 && added.memory() == 0 ? 0 : balance(after, node.view.allocatable()));
            if (score > highest) {
                highest = score;
                best.clear();
            }
            if (score == highest) {
                best.add(node);
            }
        }
        return best;
    }

    /** TaintToleration: the node with the most PreferNoSchedule taints that the pod does not tolerate scores 0. */
    private static long[] taintToleration(PodShape shape, List<SimulatedNode> nodes) {
        long[] scores = new long[nodes.size()];
        long most = 1;
        for (int index = 0; index < scores.length; index++) {
            for (Taint taint : nodes.get(index).view.taints()) {
                if (!taint.blocksScheduling() && !shape.tolerates(taint)) {
                    most = Math.max(most, ++scores[index]);
                }
            }
        }
        for (int index = 0; index < scores.length; index++) {
            scores[index] = MAX_SCORE - MAX_SCORE * scores[index] / most;
        }
        return scores;
    }

    /**
     * PodTopologySpread with the system's default constraints, by host and by zone. They apply to the pods of a
     * ReplicaSet or a StatefulSet that have no constraint of their own.
     */
    private static long[] topologySpread(SimulatedPod pod, List<SimulatedNode> nodes) {
        long[] scores = new long[nodes.size()];
        Workload.Kind kind = pod.workload.kind;
        if ((kind != Workload.Kind.REPLICA_SET && kind != Workload.Kind.STATEFUL_SET)
                || !pod.shape.spread().isEmpty()) {
            return scores;
        }
        Map<SimulatedNode, Integer> onHost = new HashMap<>();
        for (SimulatedPod replica : pod.workload.pods) {
            if (replica.node != null && replica.isActive() && replica.hasOwnerOf(pod)) {
                onHost.merge(replica.node, 1, Integer::sum);
            }
        }
        Map<String, Integer> inZone = new HashMap<>();
        onHost.forEach((node, replicas) -> {
            if (node.view.labels().containsAll(pod.shape.nodeSelector())) {
                inZone.merge(zoneOf(node), replicas, Integer::sum);
            }
        });
        Set<String> zones = new HashSet<>();
        nodes.forEach(node -> zones.add(zoneOf(node)));

        double hostWeight = Math.log(nodes.size() + 2.0);
        double zoneWeight = Math.log(zones.size() + 2.0);
        long least = Long.MAX_VALUE;
        long most = 0;
        for (int index = 0; index < scores.length; index++) {
            SimulatedNode node = nodes.get(index);
            String zone = zoneOf(node);
            double byHost = onHost.getOrDefault(node, 0) * hostWeight + (DEFAULT_HOST_SKEW - 1);
            double byZone = zone.isEmpty() ? 0 : inZone.getOrDefault(zone, 0) * zoneWeight + (DEFAULT_ZONE_SKEW - 1);
            scores[index] = Math.round(byHost + byZone);
            least = Math.min(least, scores[index]);
            most = Math.max(most, scores[index]);
        }
        long range = most + least;
        long largest = most;
        Arrays.setAll(scores, index -> MAX_SCORE * (range - scores[index]) / largest);
        return scores;
    }

    /** NodeResourcesFit with the LeastAllocated strategy. */
    private static long leastAllocated(Usage usage, Resources allocatable) {
        return (freeShare(usage.scoredCpu(), allocatable.cpu()) + freeShare(usage.scoredMemory(), allocatable.memory()))
                / 2;
    }

    /** NodeResourcesBalancedAllocation: how close the used shares of CPU and memory would be. */
    private static long balance(Usage usage, Resources allocatable) {
        double cpu = Math.min(1, (double) usage.cpu() / allocatable.cpu());
        double memory = Math.min(1, (double) usage.memory() / allocatable.memory());
        return (long) ((1 - Math.abs((cpu - memory) / 2)) * MAX_SCORE);
    }

    private static long freeShare(long requested, long allocatable) {
        return requested >= allocatable ? 0 : (allocatable - requested) * MAX_SCORE / allocatable;
    }

    private static String zoneOf(SimulatedNode node) {
        String zone = node.view.labels().get(WellKnownLabels.ZONE);
        return zone == null ? "" : zone;
    }
}
