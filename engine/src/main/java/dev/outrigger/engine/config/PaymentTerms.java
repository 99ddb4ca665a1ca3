package dev.outrigger.engine.config;

import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The user's reservations, Savings Plans and discounts, and what nodes cost under them. */
public final class PaymentTerms {
    /**
     * The nodes of one group.
     *
     * @param price the hourly list price of one node
     * @param onDemandShare from 0 to 1: the part of the price that a reservation or a Savings Plan can cover
     */
    public record Usage(int nodes, double price, double onDemandShare) {
        /** Both together, at their mean price, as the nodes of a node pool count. */
        public Usage plus(Usage other) {
            int all = nodes + other.nodes;
            double total = nodes * price + other.nodes * other.price;
            double onDemand = nodes * price * onDemandShare + other.nodes * other.price * other.onDemandShare;
            return new Usage(all, all == 0 ? 0 : total / all, total == 0 ? 1 : onDemand / total);
        }
    }

    private final List<Reservation> reservations;
    private final List<SavingsPlan> savingsPlans;
    private final Map<String, Double> sharesPaid = new HashMap<>();
    private final Set<String> covered = new HashSet<>();

    public PaymentTerms(Settings settings) {
        reservations = settings.get(SavingOptions.RESERVATIONS);
        savingsPlans = settings.get(SavingOptions.SAVINGS_PLANS);
        reservations.forEach(reservation -> covered.addAll(reservation.groups()));
        savingsPlans.forEach(plan -> covered.addAll(plan.groups()));
        for (Discount discount : settings.get(SavingOptions.DISCOUNTS)) {
            for (String group : Set.copyOf(discount.groups())) {
                sharesPaid.merge(group, 1 - discount.percent() / 100, (first, second) -> first * second);
            }
        }
    }

    public List<Reservation> reservations() {
        return reservations;
    }

    public List<SavingsPlan> savingsPlans() {
        return savingsPlans;
    }

    /** If so, the cost is the sum of the nodes' {@link #discounted} prices. */
    public boolean coversNothing() {
        return covered.isEmpty();
    }

    /** Whether a reservation or a Savings Plan names the group, so that its next node's cost depends on the others. */
    public boolean mayCover(String group) {
        return covered.contains(group);
    }

    /** What is paid for an amount at the group's list price that nothing covers. */
    public double discounted(String group, double amount) {
        return amount * sharesPaid.getOrDefault(group, 1.0);
    }

    /** What the Savings Plans cost in an hour, used or not. The configuration gives no price for reservations. */
    public double hourlyCommitment() {
        return savingsPlans.stream().mapToDouble(SavingsPlan::hourlyCommitment).sum();
    }

    /** What the groups' nodes cost in an hour, on top of the reservations and Savings Plans. */
    public double hourlyOnTop(Map<String, Usage> groups) {
        return hourlyOnTopByGroup(groups).values().stream()
                .mapToDouble(Double::doubleValue)
                .sum();
    }

    public Map<String, Double> hourlyOnTopByGroup(Map<String, Usage> groups) {
        Map<String, Double> onDemand = new HashMap<>();
        groups.forEach((group, usage) -> onDemand.put(group, usage.nodes() * usage.price() * usage.onDemandShare()));
        // As on the clouds, reservations apply before Savings Plans.
        for (Reservation reservation : reservations) {
            double left = reservation.nodes();
            for (String group : reservation.groups()) {
                Usage usage = groups.get(group);
                if (usage != null && usage.price() > 0) {
                    left -= cover(onDemand, group, left * usage.price()) / usage.price();
                }
            }
        }
        for (SavingsPlan plan : savingsPlans) {
            double left = plan.coverage();
            for (String group : plan.groups()) {
                left -= cover(onDemand, group, left);
            }
        }
        Map<String, Double> bills = new LinkedHashMap<>();
        groups.forEach((group, usage) -> {
            double spot = usage.nodes() * usage.price() * (1 - usage.onDemandShare());
            bills.put(group, discounted(group, onDemand.getOrDefault(group, 0.0) + spot));
        });
        return bills;
    }

    private static double cover(Map<String, Double> onDemand, String group, double most) {
        double amount = Math.max(0, Math.min(most, onDemand.getOrDefault(group, 0.0)));
        onDemand.merge(group, -amount, Double::sum);
        return amount;
    }
}
