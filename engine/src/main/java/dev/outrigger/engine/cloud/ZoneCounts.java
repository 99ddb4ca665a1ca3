package dev.outrigger.engine.cloud;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Counts the instances in each zone of a group that the cloud rebalances. When two zones differ by more than one, the
 * cloud terminates an instance of its own choice. So an instance may be removed only from a zone that has the most. For
 * other groups the counts are empty.
 */
public final class ZoneCounts {
    private final Map<String, Integer> counts = new TreeMap<>();

    public ZoneCounts(NodeGroup group) {
        if (group.rebalancesZones()) {
            group.zones().forEach(zone -> counts.put(zone, 0));
            group.instances().stream()
                    .filter(instance -> instance.countsTowardsTarget() && instance.zone() != null)
                    .forEach(instance -> counts.merge(instance.zone(), 1, Integer::sum));
        }
    }

    /** Subtracts an instance that still counts towards the target. A count of -1 undoes that. */
    public void remove(Instance instance, int count) {
        if (instance.countsTowardsTarget() && instance.zone() != null) {
            counts.computeIfPresent(instance.zone(), (zone, before) -> before - count);
        }
    }

    /** Whether one more instance in the zone leaves it at most one ahead of every other. */
    public boolean mayGain(String zone) {
        int own = counts.getOrDefault(zone, 0);
        return counts.values().stream().allMatch(other -> other >= own);
    }

    /**
     * Adds an instance in each of these zones, in an order in which {@link #mayGain} always holds. Returns that order,
     * or nothing if there is none.
     */
    public List<String> inEvenOrder(List<String> zones) {
        List<String> left = new ArrayList<>(zones);
        List<String> ordered = new ArrayList<>();
        while (!left.isEmpty()) {
            Optional<String> next = left.stream().filter(this::mayGain).findFirst();
            if (next.isEmpty()) {
                return List.of();
            }
            left.remove(next.get());
            ordered.add(next.get());
            counts.merge(next.get(), 1, Integer::sum);
        }
        return ordered;
    }

    public boolean mayLose(Instance instance) {
        return mayLose(instance, this);
    }

    /** Whether the instance's zone has at least as many instances as every other zone has in {@code others}. */
    public boolean mayLose(Instance instance, ZoneCounts others) {
        Integer own = instance.zone() == null ? null : counts.get(instance.zone());
        return own == null
                || others.counts.entrySet().stream()
                        .allMatch(other -> other.getKey().equals(instance.zone()) || other.getValue() <= own);
    }

    /** Whether the instance's zone already has at least two instances fewer than some other zone. */
    public boolean isTooFarBehind(Instance instance) {
        Integer own = instance.zone() == null ? null : counts.get(instance.zone());
        return own != null && counts.values().stream().anyMatch(other -> other > own + 1);
    }

    @Override
    public String toString() {
        return counts.entrySet().stream()
                .map(zone -> zone.getValue() + " in " + zone.getKey())
                .collect(Collectors.joining(", "));
    }
}
