package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.GeneralOptions;
import dev.outrigger.engine.config.GpuLimit;
import dev.outrigger.engine.config.Range;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.Settings;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Labels;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Resources;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** Tracks the cluster's totals against its limits on nodes, cores, memory, GPUs and cost. */
public final class ClusterTotals {
    /** Counts as a node, and towards no other limit. */
    static final NodeTemplate UNKNOWN_SHAPE = NodeTemplate.of(Labels.NONE, List.of(), Resources.NONE, Resources.NONE);

    private static final long GIB = 1L << 30;

    private static final class Limit {
        final String setting;
        final Range range;
        final long unit;
        final String unitName;
        final ToLongFunction<NodeTemplate> measure;
        long total;

        Limit(String setting, Range range, long unit, String unitName, ToLongFunction<NodeTemplate> measure) {
            this.setting = setting;
            this.range = range;
            this.unit = unit;
            this.unitName = unitName;
            this.measure = measure;
        }

        String describe(String bound, long amount, long after) {
            return setting + " allows " + bound + " " + amount + " " + unitName + ", and the cluster would have "
                    + Math.round((double) after / unit);
        }
    }

    private final List<Limit> limits = new ArrayList<>();
    private final double maxCost;
    private double cost;

    public ClusterTotals(Settings settings) {
        maxCost = settings.get(SavingOptions.MAX_HOURLY_COST);
        int nodes = settings.get(GeneralOptions.MAX_NODES_TOTAL);
        limits.add(new Limit(
                "maxNodesTotal", new Range(0, nodes == 0 ? Integer.MAX_VALUE : nodes), 1, "nodes", node -> 1));
        limits.add(new Limit(
                "coresTotal",
                settings.get(GeneralOptions.CORES_TOTAL),
                1,
                "cores",
                node -> (node.capacity().cpu() + 999) / 1000));
        limits.add(new Limit(
                "memoryTotal",
                settings.get(GeneralOptions.MEMORY_TOTAL),
                GIB,
                "GiB",
                node -> node.capacity().memory()));
        for (GpuLimit gpus : settings.get(GeneralOptions.GPU_TOTAL)) {
            limits.add(new Limit(
                    "gpuTotal",
                    gpus.range(),
                    1,
                    "of " + gpus.type(),
                    node -> Gpus.count(
                            gpus.type(), node.labels(), node.capacity().max(node.allocatable()))));
        }
    }

    /** Whether the operator has set any limit, so that one group's growth depends on the size of the others. */
    public static boolean areLimited(Settings settings) {
        return settings.get(GeneralOptions.MAX_NODES_TOTAL) > 0
                || settings.get(SavingOptions.MAX_HOURLY_COST) > 0
                || settings.isGiven(GeneralOptions.CORES_TOTAL)
                || settings.isGiven(GeneralOptions.MEMORY_TOTAL)
                || !settings.get(GeneralOptions.GPU_TOTAL).isEmpty();
    }

    public static NodeTemplate shapeOf(Node node) {
        return NodeTemplate.of(
                node.labels(), List.of(), node.capacity().orElse(node.allocatable()), node.allocatable());
    }

    public void add(NodeTemplate shape, int count) {
        limits.forEach(limit -> limit.total += count * limit.measure.applyAsLong(shape));
    }

    public void add(Offering offering, int count) {
        add(offering.template().shape(), count);
        addCost(offering.priceCeiling(), count);
    }

    void addCost(Optional<Double> hourlyPrice, int count) {
        cost += count * hourlyPrice.orElse(0.0);
    }

    public List<Reason> againstAdding(Offering offering) {
        NodeTemplate shape = offering.template().shape();
        List<Reason> reasons = new ArrayList<>(0);
        String group = offering.pool();
        Optional<Double> price = offering.priceCeiling();
        // The 1e-9 allows for rounding in a sum that is exactly at the limit.
        if (maxCost > 0 && (price.isEmpty() || cost + price.get() > maxCost + 1e-9)) {
            reasons.add(ReasonCode.MAX_RESOURCE_LIMIT_REACHED.about(
                    group,
                    "maxHourlyCost is " + maxCost + ", and "
                            + (price.isEmpty()
                                    ? "the price of group " + group + " is unknown"
                                    : String.format(
                                            Locale.ROOT,
                                            "another node of group %s would make it %.3f",
                                            group,
                                            cost + price.get()))));
        }
        for (Limit limit : limits) {
            long after = limit.total + limit.measure.applyAsLong(shape);
            if (after > limit.total && after > (double) limit.range.max() * limit.unit) {
                reasons.add(ReasonCode.MAX_RESOURCE_LIMIT_REACHED.about(
                        group,
                        limit.describe("at most", limit.range.max(), after) + " with another node of group " + group));
            }
        }
        return reasons;
    }

    public List<Reason> againstRemoving(NodeTemplate shape) {
        List<Reason> reasons = new ArrayList<>(0);
        for (Limit limit : limits) {
            long after = limit.total - limit.measure.applyAsLong(shape);
            if (after < limit.total && limit.range.min() > 0 && after < (double) limit.range.min() * limit.unit) {
                reasons.add(ReasonCode.MINIMAL_RESOURCE_LIMIT_EXCEEDED.because(
                        limit.describe("no fewer than", limit.range.min(), after)));
            }
        }
        return reasons;
    }
}
