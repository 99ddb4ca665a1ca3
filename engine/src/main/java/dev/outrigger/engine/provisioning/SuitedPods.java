package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * For each pool, the pending pods whose labels, taints and resources an empty new node satisfies, and that the runaway
 * guard does not hold back.
 */
final class SuitedPods {
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final RunawayGuard guard;
    private final List<PodGroup> podGroups;

    private final Map<NodePool, BitSet> suited = new HashMap<>();

    SuitedPods(ClusterSnapshot snapshot, List<PodGroup> podGroups, RunawayGuard guard) {
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.guard = guard;
        this.podGroups = podGroups;
    }

    /** The pool must have a template. */
    Predicate<PodConstraints> to(NodePool pool) {
        BitSet passing = suited.computeIfAbsent(
                pool,
                unused -> placement.undoLog().dryRun(() -> {
                    NodeInfo node = plannedNodes.add(pool, PlannedNodes.Kind.FOR_PODS);
                    BitSet found = new BitSet();
                    for (PodGroup podGroup : podGroups) {
                        if (placement.passesStaticFilters(podGroup.sample(), node)
                                && guard.againstLaunching(pool, podGroup).isEmpty()) {
                            found.set(podGroup.constraints().number());
                        }
                    }
                    return found;
                }));
        return constraints -> passing.get(constraints.number());
    }

    /** As {@link #to}, without the pods that would leave a GPU node's GPUs idle. */
    Predicate<PodConstraints> wellTo(NodePool pool) {
        return Objects.requireNonNull(pool.template()).hasGpu() ? to(pool).and(usesWell(pool)) : to(pool);
    }

    static Predicate<PodConstraints> usesWell(NodePool pool) {
        boolean hasGpu = Objects.requireNonNull(pool.template()).hasGpu();
        return constraints -> !hasGpu || Gpus.resourceIn(constraints.requests()) != null;
    }
}
