package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.config.PaymentTerms;
import dev.outrigger.engine.config.PaymentTerms.Usage;
import dev.outrigger.engine.state.Removal;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What the planned cluster costs in an hour, on top of the reservations and Savings Plans, which are paid in any case.
 * So a node that they cover costs nothing to launch, and saves nothing when it is removed.
 */
public final class Bill {
    private final ClusterState cluster;
    private final PaymentTerms terms;
    private final Map<NodePool, Integer> nodes = new LinkedHashMap<>();

    /** The bill if nothing were paid for already. */
    private double uncovered;

    public Bill(ClusterState cluster) {
        this.cluster = cluster;
        terms = new PaymentTerms(cluster.settings());
        List<Removal> removals = cluster.stored().removals();
        cluster.pools().forEach(pool -> add(pool, pool.targetAfter(removals)));
    }

    public double hourly() {
        if (terms.coversNothing()) {
            return uncovered;
        }
        Map<String, Usage> groups = new LinkedHashMap<>();
        nodes.forEach((pool, count) -> groups.put(pool.name(), new Usage(count, price(pool), pool.onDemandShare())));
        return terms.hourlyOnTop(groups);
    }

    /** What all planned nodes cost at their list prices. */
    public double atListPrices() {
        return nodes.entrySet().stream()
                .mapToDouble(entry -> entry.getValue() * price(entry.getKey()))
                .sum();
    }

    public double priceOfOneMore(NodePool pool) {
        return change(pool, 1);
    }

    public double savingOfOneFewer(NodePool pool) {
        return change(pool, -1);
    }

    /** Counts nodes as launched, or as removed if {@code count} is negative. */
    void add(NodePool pool, int count) {
        nodes.merge(pool, count, Integer::sum);
        uncovered += count * discountedPrice(pool);
    }

    private double change(NodePool pool, int count) {
        if (!terms.mayCover(pool.name())) {
            return discountedPrice(pool);
        }
        double before = hourly();
        add(pool, count);
        double after = hourly();
        add(pool, -count);
        // Rounding keeps prices equal that differ only in the last bits of the two sums.
        return Math.round(Math.abs(after - before) * 1e9) / 1e9;
    }

    private double discountedPrice(NodePool pool) {
        return cluster.prices().discounted(pool);
    }

    private double price(NodePool pool) {
        return cluster.prices().of(pool);
    }
}
