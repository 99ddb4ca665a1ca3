package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/**
 * Places pending pods on upcoming nodes: those that are starting or on order. It must pack as tightly as the original
 * scale-up did, or the pods left over would trigger a second one.
 */
final class UpcomingNodes {
    /** With more kinds of pod times pools than this, the pods are not ranked by their choices. */
    private static final int MOST_PAIRS = 20_000;

    private final StepBudget budget;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final List<NodePool> expecting;
    private final List<NodeInfo> starting = new ArrayList<>();
    /** Each upcoming node whose zone is certain, with the name of its pool. */
    private final Map<NodeInfo, String> certain = new LinkedHashMap<>();

    UpcomingNodes(ClusterSnapshot snapshot, StepBudget budget) {
        this.budget = budget;
        ClusterState cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        expecting = cluster.pools().stream().filter(NodePool::expectsNodes).toList();
        for (StateNode node : cluster.nodes()) {
            if (node.is(StateNode.Condition.STARTING)) {
                starting.add(snapshot.nodeInfo(node));
                certain.put(snapshot.nodeInfo(node), Objects.requireNonNullElse(node.pool(), ""));
            }
        }
    }

    List<NodeInfo> startingNodes() {
        return starting;
    }

    void placePods(List<PodGroup> podGroups, Packer packer, NodeClaims claims) {
        if (expecting.isEmpty() && starting.isEmpty()) {
            return;
        }
        for (NodePool pool : expecting) {
            while (plannedNodes.nextNodeOnOrderHasKnownZone(pool)) {
                certain.put(plannedNodes.addOnOrderInKnownZone(pool), pool.name());
            }
        }

        List<NodePool> backwards = Lists.reversed(expecting);
        // The order in which the pools were scaled up is unknown, and new pods may have arrived since, so try several
        // orders.
        List<NodePool> best = expecting;
        int fewestLeft = Integer.MAX_VALUE;
        for (List<NodePool> order : new LinkedHashSet<>(List.of(expecting, backwards, List.<NodePool>of()))) {
            int left = fewestLeft == 0 || !budget.allowsAlternatives()
                    ? fewestLeft
                    : placement.undoLog().dryRun(() -> pack(podGroups, packer, claims, order));
            if (left < fewestLeft) {
                best = order;
                fewestLeft = left;
            }
        }
        pack(podGroups, packer, claims, best);
        for (NodePool pool : expecting) {
            while (plannedNodes.hasNodeOnOrderToAdd(pool)) {
                plannedNodes.add(pool, PlannedNodes.Kind.ON_ORDER);
            }
        }
    }

    /**
     * Packs each of these pools with its claimed pods, then all pools with the rest. Returns how many pods are left.
     */
    private int pack(List<PodGroup> podGroups, Packer packer, NodeClaims claims, List<NodePool> order) {
        UnusedNodes unusedNodes = new UnusedNodes(placement, List.copyOf(certain.keySet()));
        List<NodeInfo> used = new ArrayList<>();
        for (NodePool pool : order) {
            used.addAll(packer.pack(claims.claimedIn(pool.name(), podGroups), source(unusedNodes, pool))
                    .nodes());
        }
        PodGroup.assumeAll(podGroups, pod -> placement.assumeOnAny(pod, used));
        packer.pack(fewestChoicesFirst(podGroups, unusedNodes), source(unusedNodes, node -> true, expecting));
        return PodGroup.waiting(podGroups);
    }

    private List<PodGroup> fewestChoicesFirst(List<PodGroup> podGroups, UnusedNodes unusedNodes) {
        List<PodGroup> waiting = podGroups.stream().filter(PodGroup::isWaiting).toList();
        boolean ranked = expecting.size() > 1 && (long) waiting.size() * expecting.size() <= MOST_PAIRS;
        List<NodeSource> sources = ranked
                ? expecting.stream().map(pool -> source(unusedNodes, pool)).toList()
                : List.of();
        Map<PodGroup, Long> choices = new LinkedHashMap<>();
        waiting.forEach(podGroup -> choices.put(
                podGroup,
                sources.stream()
                        .filter(source -> placement.undoLog().dryRun(() -> source.nextFor(podGroup.next()) != null))
                        .count()));
        return choices.keySet().stream()
                .sorted(Comparator.comparingInt(PodGroup::priority)
                        .reversed()
                        .thenComparing(podGroup -> choices.getOrDefault(podGroup, 0L)))
                .toList();
    }

    private NodeSource source(UnusedNodes unusedNodes, NodePool pool) {
        return source(unusedNodes, node -> pool.name().equals(certain.get(node)), List.of(pool));
    }

    /** Where the cloud can choose among zones, assumes that it chooses the one that the pod needs. */
    private NodeSource source(UnusedNodes unusedNodes, Predicate<NodeInfo> wanted, List<NodePool> all) {
        NodeSource unused = unusedNodes.source(wanted);
        List<NodePool> pools =
                all.stream().filter(plannedNodes::hasNodeOnOrderToAdd).toList();
        return pod -> {
            NodeInfo node = unused.nextFor(pod);
            for (int index = 0; node == null && index < pools.size(); index++) {
                node = plannedNodes.hasNodeOnOrderToAdd(pools.get(index))
                        ? plannedNodes
                                .zones()
                                .addIfFitsAnEmptiestZone(pod, pools.get(index), PlannedNodes.Kind.ON_ORDER)
                        : null;
            }
            return node;
        };
    }
}
