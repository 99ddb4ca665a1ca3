package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.NodeQueue;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.List;
import java.util.function.Predicate;

/** First-fit decreasing: each pod goes to the first node of the packing that it fits, or to a new one. */
final class FirstFit {
    private final Placement placement;
    private final NodeSource source;
    private final Predicate<PodInfo> placeElsewhere;
    private final Packing packing;
    private final NodeQueue open;

    /** Adds to {@code packing}. {@code placeElsewhere} tries a pod on the nodes that are already in the snapshot. */
    FirstFit(Placement placement, NodeSource source, Predicate<PodInfo> placeElsewhere, Packing packing) {
        this.placement = placement;
        this.source = source;
        this.placeElsewhere = placeElsewhere;
        this.packing = packing;
        open = new NodeQueue(placement, packing.nodes());
    }

    Packing pack(List<PodGroup> podGroups) {
        // Constrained pods are placed first, so that unconstrained ones cannot fill a node that pods with affinity must
        // share.
        int start = 0;
        for (int end = 1; end <= podGroups.size(); end++) {
            if (end == podGroups.size()
                    || podGroups.get(end).constraints().isConstrained()
                            != podGroups.get(start).constraints().isConstrained()) {
                PodGroup.assumeAll(podGroups.subList(start, end), this::place);
                start = end;
            }
        }
        PodGroup.assumeAll(
                podGroups.stream()
                        .filter(podGroup -> podGroup.constraints().dependsOnOthers())
                        .toList(),
                this::place);
        return packing;
    }

    private boolean place(PodInfo pod) {
        NodeInfo node = open.firstFor(pod);
        // After other pods were placed, this pod's affinity or spread may allow a node that is already in the snapshot.
        if (node == null && pod.constraints().dependsOnOthers() && placeElsewhere.test(pod)) {
            return packing.placed().add(pod);
        }
        if (node == null) {
            node = source.nextFor(pod);
            if (node == null) {
                return false;
            }
            packing.nodes().add(node);
        }
        placement.assume(pod, node);
        return packing.placed().add(pod);
    }
}
