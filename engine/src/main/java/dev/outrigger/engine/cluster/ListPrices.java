package dev.outrigger.engine.cluster;

import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.model.Gpus;
import dev.outrigger.engine.model.Resources;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The hourly price of a node of each pool, whatever is paid for already. An unknown price is estimated from the node's size. */
public final class ListPrices {
    /** Prices are binary fractions, so sums that are equal on paper differ by about this much. */
    public static final double ROUNDING = 1e-9;

    // About what the large clouds ask for an hour on demand, in US dollars. Only their proportions matter.
    private static final double CORE = 0.031;
    private static final double GIB = 0.0042;
    private static final double GPU = 0.6;

    /** What a node of one pool has for workloads, and its price. */
    private record Capacity(double cpu, double memory, double gpus, double price) {}

    private final Map<NodePool, Double> prices = new HashMap<>();
    private final Map<NodePool, Double> discounted = new HashMap<>();
    private final List<Capacity> nodes = new ArrayList<>();

    ListPrices(Collection<NodePool> pools, PaymentTerms terms) {
        // The highest known rate converts the currency, and keeps a guess from beating a price that is known.
        double rate = pools.stream()
                .filter(pool -> estimate(pool) > 0)
                .mapToDouble(pool -> pool.hourlyPrice().orElse(0.0) / estimate(pool))
                .filter(known -> known > 0)
                .max()
                .orElse(1);
        for (NodePool pool : pools) {
            prices.put(pool, pool.hourlyPrice().orElse(rate * (1 + 1e-6) * estimate(pool)));
            discounted.put(pool, terms.discounted(pool.name(), of(pool)));
            TemplateNode node = pool.template();
            // A pool that costs nothing has its limits, so it does not make every pod worthless.
            if (node != null && discounted(pool) > 0) {
                nodes.add(new Capacity(
                        (double) node.free(Resources.CPU),
                        (double) node.free(Resources.MEMORY),
                        gpus(node.shape().allocatable()),
                        discounted(pool)));
            }
        }
    }

    public double of(NodePool pool) {
        return prices.getOrDefault(pool, 0.0);
    }

    public double discounted(NodePool pool) {
        return discounted.getOrDefault(pool, 0.0);
    }

    /**
     * What these requests would cost if a fraction of a node could be had, of the pool that suits them best. Zero if
     * none has the resources.
     */
    public double worthOf(Resources requests) {
        double cpu = (double) requests.cpu();
        double memory = (double) requests.memory();
        double gpus = gpus(requests);
        double least = Double.POSITIVE_INFINITY;
        for (Capacity node : nodes) {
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

    private static double estimate(NodePool pool) {
        TemplateNode node = pool.template();
        Resources size = node == null
                ? Resources.NONE
                : node.shape().capacity().max(node.shape().allocatable());
        return CORE * size.cpu() / 1000 + GIB * size.memory() / (1L << 30) + GPU * gpus(size);
    }

    private static double gpus(Resources resources) {
        String name = Gpus.resourceIn(resources);
        return name == null ? 0 : (double) resources.get(name);
    }
}
