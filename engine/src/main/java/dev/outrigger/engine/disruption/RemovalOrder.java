package dev.outrigger.engine.disruption;

import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.model.PodDisruptionBudget;
import dev.outrigger.engine.model.WellKnownLabels;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.EvictionBudgets;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Orders the removal candidates. Earlier ones get first use of free capacity, of PodDisruptionBudgets and of the margin
 * above their group's minimum.
 */
public final class RemovalOrder {
    /** Lower sorts first. */
    private record Rank(int tier, long pdbCost, boolean paidFor, int tenthsUsed, int pods) {
        static final Comparator<Rank> ORDER = Comparator.comparingInt(Rank::tier)
                .thenComparingLong(Rank::pdbCost)
                .thenComparing(Rank::paidFor)
                .thenComparingInt(Rank::tenthsUsed)
                .thenComparingInt(Rank::pods);
    }

    private record GroupZone(String group, String zone) {
        static GroupZone of(StateNode stateNode) {
            return new GroupZone(
                    Objects.requireNonNullElse(stateNode.pool(), ""),
                    Objects.requireNonNullElse(
                            WellKnownLabels.zoneOf(stateNode.node().labels()), ""));
        }
    }

    private final Map<String, Map<String, Integer>> nodesByGroupAndZone = new HashMap<>();
    private final Map<String, Integer> nodesByZone = new HashMap<>();

    private RemovalOrder(List<StateNode> nodes) {
        nodes.stream()
                .filter(stateNode -> stateNode.is(StateNode.Condition.READY))
                .forEach(stateNode -> count(GroupZone.of(stateNode), 1));
    }

    static List<Candidate> of(
            List<Candidate> candidates, List<StateNode> nodes, EvictionBudgets budgets, Predicate<Candidate> paidFor) {
        List<List<PodDisruptionBudget>> charges = candidates.stream()
                .map(candidate -> budgets.charges(candidate.stateNode().pods()))
                .toList();
        IdentityHashMap<PodDisruptionBudget, Integer> wanted = new IdentityHashMap<>();
        charges.forEach(pdbs -> pdbs.forEach(pdb -> wanted.merge(pdb, 1, Integer::sum)));
        SortedMap<Rank, List<Candidate>> equals = new TreeMap<>(Rank.ORDER);
        for (int index = 0; index < candidates.size(); index++) {
            Candidate candidate = candidates.get(index);
            // The fraction that the node uses of each PodDisruptionBudget that cannot cover all candidates.
            double cost = charges.get(index).stream()
                    .filter(pdb -> wanted.getOrDefault(pdb, 0) > budgets.left(pdb))
                    .mapToDouble(pdb -> 1.0 / Math.max(1, budgets.left(pdb)))
                    .sum();
            Rank rank = new Rank(
                    tier(candidate),
                    Math.round(cost * 1000),
                    paidFor.test(candidate),
                    (int) (candidate.utilization().share() * 10),
                    candidate.utilization().pods());
            equals.computeIfAbsent(rank, unused -> new ArrayList<>()).add(candidate);
        }
        RemovalOrder order = new RemovalOrder(nodes);
        return equals.values().stream()
                .flatMap(equal -> order.balanceZones(equal).stream())
                .toList();
    }

    /** An older timer outranks a lower cost, or the order would keep changing and no timer would run out. */
    static List<Candidate> oldestTimerFirst(List<Candidate> ordered, UnneededTimers timers) {
        Map<String, Instant> since = new HashMap<>();
        ordered.forEach(candidate -> since.put(candidate.name(), timers.since(candidate)));
        return ordered.stream()
                .sorted(Comparator.comparingInt(RemovalOrder::tier)
                        .thenComparing(candidate -> since.getOrDefault(candidate.name(), Instant.MAX)))
                .toList();
    }

    private static int tier(Candidate candidate) {
        return candidate.isUnready() ? 0 : candidate.empty() ? 1 : 2;
    }

    /** Passes each candidate to {@code take} once, in order. A candidate whose zone cannot lose an instance yet is
     * deferred while others are taken, because their removal may change that.
     */
    public static void keepingZonesEven(
            List<Candidate> candidates, ClusterSnapshot snapshot, Consumer<Candidate> take) {
        List<Candidate> left = candidates;
        for (int before = -1; left.size() != before; ) {
            before = left.size();
            List<Candidate> later = new ArrayList<>();
            for (Candidate candidate : left) {
                StateNode node = candidate.stateNode();
                if (snapshot.minimums().keepsZonesEven(node, snapshot.cluster().poolOf(node))) {
                    take.accept(candidate);
                } else {
                    later.add(candidate);
                }
            }
            left = later;
        }
        left.forEach(take);
    }

    /**
     * Orders equally ranked candidates, always taking from the zone with the most nodes left: first within a multi-zone
     * group, then across the cluster.
     */
    private List<Candidate> balanceZones(List<Candidate> equal) {
        Map<GroupZone, Deque<Candidate>> queues = new LinkedHashMap<>();
        equal.stream()
                .sorted(Comparator.comparingDouble(
                        candidate -> candidate.utilization().share()))
                .forEach(candidate -> queues.computeIfAbsent(
                                GroupZone.of(candidate.stateNode()), unused -> new ArrayDeque<>())
                        .add(candidate));
        Comparator<GroupZone> fullest = Comparator.comparingInt(this::shortfallInGroup)
                .thenComparingInt(groupZone -> -nodesByZone.getOrDefault(groupZone.zone(), 0));
        List<Candidate> ordered = new ArrayList<>();
        while (!queues.isEmpty()) {
            GroupZone groupZone = Collections.min(queues.keySet(), fullest);
            queues.computeIfPresent(groupZone, (unused, queue) -> {
                ordered.add(queue.remove());
                return queue.isEmpty() ? null : queue;
            });
            count(groupZone, -1);
        }
        return ordered;
    }

    private int shortfallInGroup(GroupZone groupZone) {
        Map<String, Integer> zones = nodesByGroupAndZone.getOrDefault(groupZone.group(), Map.of());
        return zones.size() < 2 ? 0 : Collections.max(zones.values()) - zones.getOrDefault(groupZone.zone(), 0);
    }

    private void count(GroupZone groupZone, int change) {
        nodesByGroupAndZone
                .computeIfAbsent(groupZone.group(), unused -> new HashMap<>())
                .merge(groupZone.zone(), change, Integer::sum);
        nodesByZone.merge(groupZone.zone(), change, Integer::sum);
    }
}
