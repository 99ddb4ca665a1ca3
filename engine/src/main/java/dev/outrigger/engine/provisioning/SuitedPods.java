package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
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
import java.util.function.Predicate;

/**
 * For each offering, the pending pods whose labels, taints and resources an empty new node satisfies, and that the
 * runaway guard does not hold back.
 */
final class SuitedPods {
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final OfferingIndexes indexes;
    private final RunawayGuard guard;
    private final List<PodGroup> podGroups;
    private final Map<NodePool, BitSet> suited = new HashMap<>();

    SuitedPods(ClusterSnapshot snapshot, List<PodGroup> podGroups, OfferingIndexes indexes, RunawayGuard guard) {
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.indexes = indexes;
        this.guard = guard;
        this.podGroups = podGroups;
    }

    /** Call this after pods were {@linkplain PodConstraints#narrowTo narrowed} or widened. */
    void forget() {
        suited.clear();
    }

    /** The pods that some offering of the pool suits. A node group must have a template. */
    Predicate<PodConstraints> to(NodePool pool) {
        BitSet passing = suited.computeIfAbsent(
                pool,
                unused -> placement.undoLog().dryRun(() -> {
                    NodeInfo node = pool.isNodeGroup() ? plannedNodes.add(pool, PlannedNodes.Kind.FOR_PODS) : null;
                    BitSet found = new BitSet();
                    for (PodGroup podGroup : podGroups) {
                        boolean fits = node != null
                                ? placement.passesStaticFilters(podGroup.sample(), node)
                                        && podGroup.constraints().prefers(node.spec())
                                : indexes.of(pool).suitsAny(podGroup.constraints());
                        if (fits && guard.againstLaunching(pool, podGroup).isEmpty()) {
                            found.set(podGroup.constraints().number());
                        }
                    }
                    return found;
                }));
        return constraints -> passing.get(constraints.number());
    }

    Predicate<PodConstraints> to(Offering offering) {
        return offering instanceof InstanceOffering instance
                ? to(offering.pool()).and(pod -> indexes.of(instance.pool()).suits(pod, instance))
                : to(offering.pool());
    }

    /** As {@link #to(Offering)}, without the pods that would leave a GPU node's GPUs idle. */
    Predicate<PodConstraints> wellTo(Offering offering) {
        return offering.template().hasGpu() ? to(offering).and(usesWell(offering)) : to(offering);
    }

    /** The offerings of the pool that are worth trying for these pods. */
    List<? extends Offering> shortlist(NodePool pool, List<PodGroup> some) {
        return indexes.shortlist(
                pool,
                pool.isNodeGroup()
                        ? List.of()
                        : some.stream()
                                .map(PodGroup::constraints)
                                .filter(to(pool))
                                .toList());
    }

    static Predicate<PodConstraints> usesWell(Offering offering) {
        boolean hasGpu = offering.template().hasGpu();
        return constraints -> !hasGpu || constraints.usesDevices() || Gpus.resourceIn(constraints.requests()) != null;
    }
}
