package dev.outrigger.simulator.replay;

import dev.outrigger.simulator.replay.Catalog.NodeType;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The price of the cheapest fractional nodes whose CPU, memory and GPUs add up to the pods' requests. It ignores
 * packing, boot time and the groups' sizes, so no autoscaler that runs every pod can pay less.
 */
final class CostBound {
    record Amounts(double cpu, double memory, double gpus) {}

    private CostBound() {}

    /** Null if a type that could hold some of the pods has no price. */
    static @Nullable Double hourly(List<NodeType> types, Amounts daemons, Amounts plain, Amounts withGpus) {
        // Taints keep each of the two classes of pod to some types, and the classes compete where both may run.
        double[] needs = {
            plain.cpu(),
            plain.memory(),
            withGpus.cpu(),
            withGpus.memory(),
            withGpus.gpus(),
            plain.cpu() + withGpus.cpu(),
            plain.memory() + withGpus.memory()
        };
        List<CoveringProgram.Item> items = new ArrayList<>();
        for (NodeType type : types) {
            double cpu = type.allocatable().cpu() - daemons.cpu();
            double memory = type.allocatable().memory() - daemons.memory();
            boolean forPlain = type.takesPlainPods() && plain.cpu() + plain.memory() > 0;
            boolean forGpus = type.takesGpuPods() && withGpus.gpus() > 0;
            if (cpu < 0 || memory < 0 || !(forPlain || forGpus)) {
                continue;
            }
            Double price = type.hourlyPrice();
            if (price == null) {
                return null;
            }
            items.add(new CoveringProgram.Item(
                    price,
                    forPlain ? cpu : 0,
                    forPlain ? memory : 0,
                    forGpus ? cpu : 0,
                    forGpus ? memory : 0,
                    forGpus ? (double) type.allocatable().get(Catalog.GPU) : 0,
                    cpu,
                    memory));
        }
        return CoveringProgram.leastCost(items, needs);
    }
}
