package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Resources;
import dev.outrigger.engine.state.Launch;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The price of each node, present or possible. An unknown price is estimated from the node's size. */
public final class ListPrices {
    /** Prices are binary fractions, so sums that are equal on paper differ by about this much. */
    public static final double ROUNDING = 1e-9;

    // About what the large clouds ask for an hour on demand, in US dollars. Only their proportions matter.
    private static final double CORE = 0.031;
    private static final double GIB = 0.0042;
    private static final double GPU = 0.6;

    /** What one kind of node has for workloads, and its price. */
    private record Capacity(double cpu, double memory, double gpus, double price) {}

    private final Map<String, NodePool> pools;
    private final PaymentTerms terms;
    private final Map<NodePool, NodePrice> ofGroups = new HashMap<>();
    private @Nullable List<Capacity> capacities;

    ListPrices(Map<String, NodePool> pools, PaymentTerms terms) {
        this.pools = pools;
        this.terms = terms;
        List<NodePool> groups =
                pools.values().stream().filter(NodePool::isNodeGroup).toList();
        // The highest known rate converts the currency, and keeps a guess from beating a price that is known.
        double rate = groups.stream()
                .filter(pool -> estimate(pool) > 0)
                .mapToDouble(pool -> pool.hourlyPrice().orElse(0.0) / estimate(pool))
                .filter(known -> known > 0)
                .max()
                .orElse(1);
        for (NodePool group : groups) {
            double list = group.hourlyPrice().orElse(rate * (1 + 1e-6) * estimate(group));
            ofGroups.put(
                    group,
                    price(
                            group,
                            list,
                            group.onDemandShare(),
                            group.hourlyPrice().isPresent()));
        }
    }

    public PaymentTerms terms() {
        return terms;
    }

    public NodePrice of(Offering offering) {
        return offering instanceof InstanceOffering instance
                ? price(
                        instance.pool(),
                        instance.listPrice(),
                        instance.id().isSpot() ? 0 : 1,
                        instance.hourlyPrice().isPresent())
                : ofGroup(offering.pool());
    }

    /** The price of a node that is in a pool. */
    public NodePrice of(StateNode node) {
        NodePool pool = Objects.requireNonNull(pools.get(node.pool()));
        return pool.isNodeGroup() ? ofGroup(pool) : of(pool.offeringOf(node));
    }

    /** The price of one of the launch's nodes. */
    public NodePrice of(Launch launch) {
        return of(Objects.requireNonNull(pools.get(launch.pool())).offeringOf(launch));
    }

    public NodePrice ofGroup(NodePool group) {
        return Objects.requireNonNull(ofGroups.get(group));
    }

    /**
     * What these requests would cost if a fraction of a node could be had, of the kind that suits them best. Zero if
     * none has the resources.
     */
    public double worthOf(Resources requests) {
        double cpu = (double) requests.cpu();
        double memory = (double) requests.memory();
        double gpus = gpus(requests);
        double least = Double.POSITIVE_INFINITY;
        for (Capacity node : capacities()) {
            if (node.cpu() > 0 && node.memory() > 0 && (gpus == 0 || node.gpus() > 0)) {
                least = Math.min(
                        least,
                        node.price()
                                * Math.max(
                                        Math.max(cpu / node.cpu(), memory / node.memory()),
                                        gpus == 0 ? 0 : gpus / node.gpus()));
            }
        }
        return Double.isFinite(least) ? least : 0;
    }

    static double estimate(NodeTemplate node) {
        return estimate(node.capacity().max(node.allocatable()));
    }

    /** One number for CPU, memory and GPUs together, by what each usually costs. */
    public static double estimate(Resources size) {
        return CORE * size.cpu() / 1000 + GIB * size.memory() / (1L << 30) + GPU * gpus(size);
    }

    private List<Capacity> capacities() {
        if (capacities == null) {
            capacities = pools.values().stream()
                    .flatMap(ListPrices::cheapestOfEachType)
                    // A pool that costs nothing has its limits, so it does not make every pod worthless.
                    .filter(offering -> of(offering).discounted() > 0)
                    .map(offering -> new Capacity(
                            (double) offering.template().free(Resources.CPU),
                            (double) offering.template().free(Resources.MEMORY),
                            gpus(offering.template().shape().allocatable()),
                            of(offering).discounted()))
                    .toList();
        }
        return capacities;
    }

    private static Stream<Offering> cheapestOfEachType(NodePool pool) {
        if (pool.isNodeGroup()) {
            return pool.offerings().stream().limit(1);
        }
        PoolOfferings offerings = pool.catalog();
        int ordinary = offerings.ordinary().findFirst().map(offerings::rankOf).orElse(0);
        Map<String, Offering> byType = new LinkedHashMap<>();
        offerings.allowed().stream()
                .filter(offering -> offering.hasGpu() || offerings.rankOf(offering) == ordinary)
                .forEach(offering -> byType.putIfAbsent(offering.id().instanceType(), offering));
        return byType.values().stream();
    }

    private NodePrice price(NodePool pool, double list, double onDemandShare, boolean known) {
        return new NodePrice(pool.name(), list, terms.discounted(pool.name(), list), onDemandShare, known);
    }

    private static double estimate(NodePool group) {
        TemplateNode node = group.template();
        return node == null ? 0 : estimate(node.shape());
    }

    private static double gpus(Resources resources) {
        String name = Gpus.resourceIn(resources);
        return name == null ? 0 : (double) resources.get(name);
    }
}
