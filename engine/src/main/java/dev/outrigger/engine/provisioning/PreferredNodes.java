package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/**
 * Lets pods' preferred node affinity, and {@code PreferNoSchedule} taints, narrow what is launched for them. Each kind of pod is planned for on the
 * offerings that it likes best, then on the next best, and last on any. It may take free capacity on any node, so a preference adds no node by itself.
 */
final class PreferredNodes {
    /** Each step plans again, so a pod with many terms skips from its fourth choice to any node. */
    private static final int MOST_STEPS = 4;

    private final ClusterState cluster;
    private final OfferingIndexes indexes;
    private final SuitedPods suited;
    private final boolean anyAvoidedTaint;

    PreferredNodes(ClusterState cluster, OfferingIndexes indexes, SuitedPods suited) {
        this.cluster = cluster;
        this.indexes = indexes;
        this.suited = suited;
        anyAvoidedTaint = cluster.pools().stream()
                .map(NodePool::template)
                .anyMatch(template -> template != null
                        && template.shape().taints().stream().anyMatch(taint -> !taint.blocksScheduling()));
    }

    /** Runs {@code plan} once for each step, and once more with no preferences. */
    void bestFirst(List<PodGroup> podGroups, Runnable plan) {
        Map<PodGroup, List<Integer>> steps = new LinkedHashMap<>();
        for (PodGroup podGroup : podGroups) {
            if (mayPrefer(podGroup.constraints()) && podGroup.isWaiting()) {
                steps.put(podGroup, stepsOf(podGroup.constraints()));
            }
        }
        for (int step = 0; step < MOST_STEPS; step++) {
            int next = step;
            steps.entrySet()
                    .removeIf(entry ->
                            entry.getValue().size() <= next || !entry.getKey().isWaiting());
            if (!steps.isEmpty()) {
                steps.forEach((podGroup, scores) -> podGroup.constraints().narrowTo(scores.get(next)));
                suited.forget();
                plan.run();
                steps.keySet().forEach(podGroup -> podGroup.constraints().widen());
                suited.forget();
            }
        }
        plan.run();
    }

    /** Runs {@code plan} so that no running pod gets a kind of node that it likes less than its own. */
    boolean asGoodAsAtHome(List<PodInfo> pods, BooleanSupplier plan) {
        Map<PodConstraints, Integer> scores = new LinkedHashMap<>();
        pods.stream()
                .filter(pod -> mayPrefer(pod.constraints()))
                .forEach(pod -> scores.merge(pod.constraints(), pod.scoreAtHome(), Math::max));
        scores.forEach(PodConstraints::narrowTo);
        boolean planned = plan.getAsBoolean();
        scores.keySet().forEach(PodConstraints::widen);
        return planned;
    }

    boolean mayPrefer(PodConstraints pod) {
        return anyAvoidedTaint || pod.hasPreferredAffinity();
    }

    /** The scores of the offerings that admit the pod, highest first, without the lowest, which narrows nothing. */
    private List<Integer> stepsOf(PodConstraints pod) {
        List<Integer> scores = cluster.pools().stream()
                .<Offering>flatMap(pool -> pool.isNodeGroup()
                        ? pool.offerings().stream()
                        : indexes.of(pool).admitting(pod))
                .map(offering -> offering.specs().get(0))
                .filter(spec -> spec.allocatable().holds(pod.requests()) || pod.usesDevices())
                .filter(spec -> pod.admits(spec.inItsZone()))
                .map(pod::score)
                .distinct()
                .sorted(Comparator.reverseOrder())
                .toList();
        return scores.subList(0, Math.max(0, scores.size() - 1));
    }
}
