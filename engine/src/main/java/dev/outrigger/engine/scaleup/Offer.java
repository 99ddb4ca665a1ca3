package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Resources;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A group that could help some pods. What it would take is worked out only if an expander asks. */
final class Offer {
    /** {@code waste} adds up the idle shares of CPU, memory and GPUs; {@code idleCores} breaks its ties. */
    record Estimate(int nodes, int pods, double waste, double idleCores) {
        static Estimate of(Packing packing) {
            Resources allocatable = packing.hosts().isEmpty()
                    ? Resources.NONE
                    : packing.hosts().get(0).spec().allocatable();
            double waste = Stream.of(Resources.CPU, Resources.MEMORY, Gpus.resourceIn(allocatable))
                    .filter(Objects::nonNull)
                    .mapToDouble(name -> 1
                            - packing.requested(name)
                                    / Math.max(
                                            1.0,
                                            (double) allocatable.get(name)
                                                    * packing.hosts().size()))
                    .sum();
            return new Estimate(packing.hosts().size(), packing.placed().size(), waste, packing.free(Resources.CPU));
        }
    }

    private final Group group;
    private final List<Batch> batches;
    private final Supply supply;
    private final Packer packer;
    private @Nullable Estimate estimate;

    Offer(Group group, List<Batch> batches, Supply supply, Packer packer) {
        this.group = group;
        this.batches = batches;
        this.supply = supply;
        this.packer = packer;
    }

    Group group() {
        return group;
    }

    Estimate estimate() {
        if (estimate == null) {
            estimate = packer.estimate(batches, supply, Estimate::of);
        }
        return estimate;
    }

    /** An unknown price loses to any known one. */
    double pricePerPod() {
        return group.hourlyPrice()
                .map(price -> price * estimate().nodes() / estimate().pods())
                .orElse(Double.POSITIVE_INFINITY);
    }

    Packing accept() {
        return packer.pack(batches, supply);
    }
}
