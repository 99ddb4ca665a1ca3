package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A pool that could help some pending pods. The nodes that it would need are estimated only if an expander asks. */
final class ExpansionOption {
    /** {@code waste} adds up the idle shares of CPU, memory and GPUs; {@code idleCores} breaks its ties. */
    record Estimate(int nodes, int pods, double waste, double idleCores) {
        static Estimate of(Packing packing) {
            Resources allocatable = packing.nodes().isEmpty()
                    ? Resources.NONE
                    : packing.nodes().get(0).spec().allocatable();
            double waste = Stream.of(Resources.CPU, Resources.MEMORY, Gpus.resourceIn(allocatable))
                    .filter(Objects::nonNull)
                    .mapToDouble(name -> 1
                            - packing.requested(name)
                                    / Math.max(
                                            1.0,
                                            (double) allocatable.get(name)
                                                    * packing.nodes().size()))
                    .sum();
            return new Estimate(packing.nodes().size(), packing.placed().size(), waste, packing.free(Resources.CPU));
        }
    }

    private final NodePool pool;
    private final double price;
    private final List<PodGroup> podGroups;
    private final NodeSource source;
    private final Packer packer;
    private @Nullable Estimate estimate;

    /** {@code price} is what the next node adds to the bill. */
    ExpansionOption(NodePool pool, double price, List<PodGroup> podGroups, NodeSource source, Packer packer) {
        this.pool = pool;
        this.price = price;
        this.podGroups = podGroups;
        this.source = source;
        this.packer = packer;
    }

    NodePool pool() {
        return pool;
    }

    Estimate estimate() {
        if (estimate == null) {
            estimate = packer.estimate(podGroups, source, Estimate::of);
        }
        return estimate;
    }

    double pricePerPod() {
        return estimate().pods() == 0
                ? Double.POSITIVE_INFINITY
                : price * estimate().nodes() / estimate().pods();
    }

    boolean hasWaitingPods() {
        return podGroups.stream().anyMatch(PodGroup::isWaiting);
    }

    Packing accept() {
        return packer.pack(podGroups, source);
    }
}
