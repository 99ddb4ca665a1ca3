package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.provisioning.pool.NodeDefect;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.NodeClaim;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the pending pods that a pool's new nodes would reject even when empty, although they were predicted to fit. */
final class Refusals {
    /** Limits the work for each claim. The pod groups that the claim was for are checked first. */
    private static final int MOST_POD_GROUPS = 50;

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final NodePool pool;
    private final NodeClaim claim;
    private final Predicate<PodInfo> isOrderedFor;

    Refusals(ClusterSnapshot snapshot, NodePool pool, NodeClaim claim, Predicate<PodInfo> isOrderedFor) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.pool = pool;
        this.claim = claim;
        this.isOrderedFor = isOrderedFor;
    }

    List<Refusal> by(List<ArrivedNode> withoutClaimedPods, List<PodGroup> podGroups) {
        if (withoutClaimedPods.isEmpty()) {
            return List.of();
        }
        List<PodGroup> waiting = podGroups.stream()
                .filter(PodGroup::isWaiting)
                .sorted(Comparator.comparing(podGroup -> !isOrderedFor.test(podGroup.sample())))
                .limit(MOST_POD_GROUPS)
                .toList();
        if (!pool.isNodeGroup()) {
            return withoutClaimedPods.stream()
                    .flatMap(node ->
                            refusalInNodePool(node, waiting).or(() -> ignoredByScheduler(node, podGroups)).stream())
                    .toList();
        }
        Set<PodGroup> predictedToFit =
                fitting(waiting, pod -> plannedNodes.addIfFits(pod, pool, PlannedNodes.Kind.FOR_PODS));
        // A pod that needs one zone gets there by turns. Only uneven zones, with no node still to come, show that it
        // will not.
        Set<PodGroup> withZonal = pool.expectsNodes() || !pool.spansZones() || plannedNodes.hasEvenZones(pool)
                ? predictedToFit
                : fitting(
                        waiting,
                        pod -> plannedNodes.zones().addIfFitsAnEmptiestZone(pod, pool, PlannedNodes.Kind.FOR_PODS));
        List<PodGroup> concerned = waiting.stream()
                .filter(podGroup -> predictedToFit.contains(podGroup) || isOrderedFor.test(podGroup.sample()))
                .toList();
        return withoutClaimedPods.stream()
                .flatMap(node ->
                        refusalOf(node, concerned, !pool.spansZones() || isFromLatestOrder(node) ? withZonal : Set.of())
                                .or(() -> ignoredByScheduler(node, podGroups))
                                .stream())
                .toList();
    }

    /** The waiting pod groups that are predicted to fit the pool's next node. */
    private Set<PodGroup> fitting(List<PodGroup> podGroups, NodeSource nextNode) {
        return podGroups.stream()
                .filter(podGroup -> placement.undoLog().dryRun(() -> nextNode.nextFor(podGroup.next()) != null))
                .collect(Collectors.toSet());
    }

    /**
     * Finds the pods that the node would reject even when empty. A wrong zone counts only if the next node will not fix
     * it: a cloud that balances zones picks another zone next, provided that the group can still grow. Where Outrigger
     * chooses the zone, the node is judged by what was predicted for its own.
     */
    private Optional<Refusal> refusalOf(ArrivedNode node, List<PodGroup> concerned, Set<PodGroup> predictedToFit) {
        boolean uneven = !plannedNodes.hasEvenZones(pool);
        boolean atALimit = plannedNodes.isAtALimit(pool);
        Predicate<PodGroup> expectedHere = pool.zones().areChosenByOutrigger()
                ? podGroup -> plannedNodes.zones().fitsIn(podGroup.next(), pool, node.instanceZone())
                : podGroup -> (uneven || (atALimit && isOrderedFor.test(podGroup.sample())))
                        && predictedToFit.contains(podGroup);
        return concerned.isEmpty()
                ? Optional.empty()
                : placement.undoLog().dryRun(() -> {
                    NodeInfo empty = node.addEmptyTo(placement, pool.name());
                    List<PodGroup> refused = concerned.stream()
                            .filter(podGroup -> (!placement.passesStaticFilters(podGroup.next(), empty)
                                            && !wouldPassInAnotherZone(podGroup.next(), node))
                                    || (!placement.fits(podGroup.next(), empty) && expectedHere.test(podGroup)))
                            .toList();
                    return refusal(node, refused, empty);
                });
    }

    /** In a node pool each node is judged by what was predicted for its own offering. */
    private Optional<Refusal> refusalInNodePool(ArrivedNode node, List<PodGroup> waiting) {
        NodeDefect defect = new NodeDefect(snapshot, pool, node.example());
        List<PodGroup> expected = waiting.stream()
                .filter(podGroup -> defect.wasExpectedToFit(podGroup.next()))
                .toList();
        return placement.undoLog().dryRun(() -> {
            NodeInfo empty = node.addEmptyTo(placement, pool.name());
            return refusal(
                    node,
                    expected.stream()
                            .filter(podGroup -> !placement.fits(podGroup.next(), empty))
                            .toList(),
                    empty);
        });
    }

    private Optional<Refusal> refusal(ArrivedNode node, List<PodGroup> refused, NodeInfo empty) {
        return refused.stream()
                .findFirst()
                .map(podGroup -> new Refusal(
                        node,
                        refused,
                        "for pod " + podGroup.next().pod().key() + ", on "
                                + node.node().name() + " "
                                + String.join(", and ", placement.filterFailures(podGroup.next(), empty))));
    }

    private boolean wouldPassInAnotherZone(PodInfo pod, ArrivedNode node) {
        return pool.spansZones()
                && pool.offerings().stream()
                        .map(Offering::zone)
                        .filter(Objects::nonNull)
                        .anyMatch(zone -> placement
                                .undoLog()
                                .dryRun(() -> placement.passesStaticFilters(
                                        pod,
                                        ArrivedNode.addTo(
                                                placement,
                                                pool.name(),
                                                cluster.templates().movedTo(zone, node.example())))));
    }

    /**
     * Detects a pod that seems to fit the node but stays pending. The scheduler may apply a rule that the engine does
     * not know.
     */
    private Optional<Refusal> ignoredByScheduler(ArrivedNode node, List<PodGroup> podGroups) {
        Instant longAgo = cluster.now().minus(StateNode.SET_UP_TIME);
        return !node.isPastSetUp(cluster.now())
                ? Optional.empty()
                : podGroups.stream()
                        .filter(podGroup -> isOrderedFor.test(podGroup.sample())
                                && !podGroup.sample().pod().isPlaceholder()
                                && !snapshot.pendingPods().isInAGang(podGroup)
                                && !podGroup.constraints().dependsOnOthers())
                        .filter(podGroup -> podGroup.pods().stream()
                                .anyMatch(podInfo -> node.nodeInfo().equals(podInfo.node())
                                        && podInfo.pod().created().isBefore(longAgo)))
                        .findFirst()
                        .map(podGroup -> new Refusal(
                                node,
                                List.of(podGroup),
                                "pod " + podGroup.sample().pod().key() + " seems to fit "
                                        + node.node().name() + ", but the scheduler does not bind it"));
    }

    /** An earlier order's nodes went to their zones for other pods. */
    private boolean isFromLatestOrder(ArrivedNode node) {
        return node.node().created().isAfter(claim.at().minus(Cadence.CLOCK_SKEW));
    }
}
