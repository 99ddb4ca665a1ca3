package dev.outrigger.engine.scaleup;

import dev.outrigger.engine.fleet.Fleet;
import dev.outrigger.engine.fleet.Group;
import dev.outrigger.engine.fleet.Repairs;
import dev.outrigger.engine.placement.Host;
import dev.outrigger.engine.placement.Journal;
import dev.outrigger.engine.placement.Needs;
import dev.outrigger.engine.placement.Room;
import dev.outrigger.engine.placement.Tenant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/** Finds the cheapest new nodes for pods that consolidation would move. */
public final class Shopping {
    private final Room room;
    private final Launches launches;
    private final Packer packer;
    private final Map<Group, Double> prices = new LinkedHashMap<>();

    public Shopping(Fleet fleet, Room room, Repairs repairs) {
        this.room = room;
        launches = new Launches(fleet, room, repairs);
        // It weighs every node of the cluster, so it cannot afford to search.
        packer = new Packer(room, room.destinations()::place, 0);
        fleet.groups().forEach(group -> group.hourlyPrice().ifPresent(price -> prices.put(group, price)));
    }

    /** Places all of the tenants on new nodes that cost at most {@code budget} together, or changes nothing. */
    public Optional<Map<String, Integer>> buy(List<Tenant> tenants, double budget) {
        int before = launches.hosts().size();
        if (!tenants.isEmpty() && Double.isInfinite(cheapest(tenants, budget, true))) {
            return Optional.empty();
        }
        return Optional.of(launches.hosts().stream()
                .skip(before)
                .collect(Collectors.toMap(
                        host -> Objects.requireNonNull(launches.of(host))
                                .group()
                                .name(),
                        host -> 1,
                        Integer::sum,
                        TreeMap::new)));
    }

    /** Returns the cost, which is infinite if nothing within the budget holds them. */
    private double cheapest(List<Tenant> tenants, double budget, boolean mixed) {
        Group best = null;
        double least = Double.POSITIVE_INFINITY;
        for (Map.Entry<Group, Double> offer : prices.entrySet()) {
            double cost = offer.getValue() > budget
                    ? Double.POSITIVE_INFINITY
                    : room.journal().tryOut(() -> fill(tenants, offer.getKey(), mixed));
            if (cost <= budget && cost < least) {
                best = offer.getKey();
                least = cost;
            }
        }
        return best == null ? Double.POSITIVE_INFINITY : fill(tenants, best, mixed);
    }

    /** With {@code mixed}, the last node, which is seldom full, may be of a cheaper group. */
    private double fill(List<Tenant> tenants, Group group, boolean mixed) {
        Map<Needs, Batch> batches = new LinkedHashMap<>();
        tenants.forEach(tenant ->
                batches.computeIfAbsent(tenant.needs(), unused -> new Batch()).add(tenant));
        Packing packing = packer.pack(
                List.copyOf(batches.values()),
                tenant -> launches.againstBuying(group).isEmpty()
                        ? launches.openFor(tenant, group, Launches.Kind.FOR_PODS)
                        : null);
        if (packing.placed().size() < tenants.size()) {
            return Double.POSITIVE_INFINITY;
        }
        double price = prices.getOrDefault(group, 0.0);
        int count = packing.hosts().size();
        if (mixed && count > 1) {
            Host last = packing.hosts().get(count - 1);
            List<Tenant> rest = last.arrivals();
            try (Journal.Trial trial = room.journal().trial()) {
                launches.cancel(last);
                double tail = cheapest(rest, price, false);
                if (trial.keepIf(tail < price)) {
                    return price * (count - 1) + tail;
                }
            }
        }
        return price * count;
    }
}
