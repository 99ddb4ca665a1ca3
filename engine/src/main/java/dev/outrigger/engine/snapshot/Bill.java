package dev.outrigger.engine.snapshot;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.config.Discount;
import dev.outrigger.engine.config.Reservation;
import dev.outrigger.engine.config.SavingOptions;
import dev.outrigger.engine.config.SavingsPlan;
import dev.outrigger.engine.state.Removal;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * What the planned cluster costs in an hour, on top of the reservations and Savings Plans, which are paid in any case. So a node that they
 * cover costs nothing to launch, and saves nothing when it is removed.
 */
public final class Bill {
    private final ClusterState cluster;

    private final List<Reservation> reservations;
    private final List<SavingsPlan> savingsPlans;
    private final Map<NodePool, Integer> nodes = new LinkedHashMap<>();
    private final Map<NodePool, Double> discounted = new HashMap<>();
    private final Set<String> covered = new HashSet<>();

    /** The bill if nothing were paid for already. */
    private double uncovered;

    public Bill(ClusterState cluster) {
        this.cluster = cluster;

        reservations = cluster.settings().get(SavingOptions.RESERVATIONS);
        savingsPlans = cluster.settings().get(SavingOptions.SAVINGS_PLANS);
        reservations.forEach(reservation -> covered.addAll(reservation.groups()));
        savingsPlans.forEach(plan -> covered.addAll(plan.groups()));
        List<Removal> removals = cluster.stored().removals();

        for (Discount discount : cluster.settings().get(SavingOptions.DISCOUNTS)) {
            pools(discount.groups())
                    .forEach(pool ->
                            discounted.merge(pool, 1 - discount.percent() / 100, (first, second) -> first * second));
        }
        cluster.pools().forEach(pool -> add(pool, pool.targetAfter(removals)));
    }

    public double hourly() {
        if (covered.isEmpty()) {
            return uncovered;
        }
        Map<NodePool, Double> onDemand = new HashMap<>();
        nodes.forEach((pool, count) -> onDemand.put(pool, count * price(pool) * pool.onDemandShare()));
        // As on the clouds, reservations apply before Savings Plans.
        for (Reservation reservation : reservations) {
            double left = reservation.nodes();
            for (NodePool pool : pools(reservation.groups())) {
                left -= price(pool) == 0 ? 0 : cover(onDemand, pool, left * price(pool)) / price(pool);
            }
        }
        for (SavingsPlan plan : savingsPlans) {
            double left = plan.coverage();
            for (NodePool pool : pools(plan.groups())) {
                left -= cover(onDemand, pool, left);
            }
        }
        return nodes.entrySet().stream()
                .mapToDouble(entry -> {
                    NodePool pool = entry.getKey();
                    return (onDemand.getOrDefault(pool, 0.0)
                                    + entry.getValue() * price(pool) * (1 - pool.onDemandShare()))
                            * discounted.getOrDefault(pool, 1.0);
                })
                .sum();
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

    /** Whether a reservation or a Savings Plan names the pool, so that the price of its next node can change with every launch. */
    private boolean mayCover(NodePool pool) {
        return covered.contains(pool.name());
    }

    /** Counts nodes as launched, or as removed if {@code count} is negative. */
    void add(NodePool pool, int count) {
        nodes.merge(pool, count, Integer::sum);
        uncovered += count * discountedPrice(pool);
    }

    private double change(NodePool pool, int count) {
        if (!mayCover(pool)) {
            return discountedPrice(pool);
        }
        double before = hourly();
        add(pool, count);
        double after = hourly();
        add(pool, -count);
        // Rounding keeps prices equal that differ only in the last bits of the two sums.
        return Math.round(Math.abs(after - before) * 1e9) / 1e9;
    }

    private static double cover(Map<NodePool, Double> onDemand, NodePool pool, double most) {
        double amount = Math.max(0, Math.min(most, onDemand.getOrDefault(pool, 0.0)));
        onDemand.merge(pool, -amount, Double::sum);
        return amount;
    }

    private double discountedPrice(NodePool pool) {
        return price(pool) * discounted.getOrDefault(pool, 1.0);
    }

    private double price(NodePool pool) {
        return cluster.prices().of(pool);
    }

    private List<NodePool> pools(List<String> names) {
        return names.stream()
                .distinct()
                .map(cluster::pool)
                .filter(Objects::nonNull)
                .toList();
    }
}
