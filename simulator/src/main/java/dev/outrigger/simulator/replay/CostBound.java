package dev.outrigger.simulator.replay;

import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.simulator.replay.Catalog.NodeType;
import dev.outrigger.simulator.replay.CoveringProgram.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The price of the cheapest fractional nodes whose CPU, memory and GPUs add up to the pods' requests. It ignores
 * packing, boot time and the groups' sizes, so no autoscaler that runs every pod can pay less. Reservations and
 * Savings Plans are put to their best use, and the plans' commitments are added.
 */
final class CostBound {
    record Amounts(double cpu, double memory, double gpus) {}

    /** What is paid for in any case: a number of nodes, or else an hourly amount at list prices. */
    private record Prepaid(List<String> groups, double amount, boolean countsNodes) {}

    private CostBound() {}

    /** Null if a type that could hold some of the pods has no price. */
    static @Nullable Double hourly(
            List<NodeType> types, PaymentTerms terms, Amounts daemons, Amounts plain, Amounts withGpus) {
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
        List<Item> items = new ArrayList<>();
        List<Prepaid> prepaid = prepaid(terms);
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
            Item node = new Item(
                    terms.discounted(type.group(), price),
                    forPlain ? cpu : 0,
                    forPlain ? memory : 0,
                    forGpus ? cpu : 0,
                    forGpus ? memory : 0,
                    forGpus ? (double) type.allocatable().get(Catalog.GPU) : 0,
                    cpu,
                    memory);
            items.add(node);
            for (int index = 0; index < prepaid.size(); index++) {
                Prepaid stock = prepaid.get(index);
                if (stock.groups().contains(type.group())) {
                    items.add(node.freeFrom(index, stock.countsNodes() ? 1 : price));
                }
            }
        }
        double[] stocks = prepaid.stream().mapToDouble(Prepaid::amount).toArray();
        return terms.hourlyCommitment() + CoveringProgram.leastCost(items, needs, stocks);
    }

    private static List<Prepaid> prepaid(PaymentTerms terms) {
        return Stream.concat(
                        terms.reservations().stream().map(each -> new Prepaid(each.groups(), each.nodes(), true)),
                        terms.savingsPlans().stream().map(each -> new Prepaid(each.groups(), each.coverage(), false)))
                .filter(stock -> stock.amount() > 0)
                .toList();
    }
}
