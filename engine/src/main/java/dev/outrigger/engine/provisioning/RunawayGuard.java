package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cloud.NodeGroup;
import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.model.Node;
import dev.outrigger.engine.model.NodeTemplate;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.provisioning.pool.NodeDefect;
import dev.outrigger.engine.provisioning.pool.PoolTrials;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.Backoff;
import dev.outrigger.engine.state.Cadence;
import dev.outrigger.engine.state.FailedScaleUp;
import dev.outrigger.engine.state.NodeClaim;
import dev.outrigger.engine.state.PodCount;
import dev.outrigger.engine.state.PoolMemory;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Stops a group from launching more nodes of a kind that has not helped. Pods that the nodes of its failed order would
 * reject get no ordinary scale-up in that group. As a last resort they get one trial node, and so do pods that only a stale template rejects, or that only some of the group's variants would take.
 */
final class RunawayGuard {
    private final ClusterState cluster;
    private final ClusterSnapshot snapshot;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final NodeClaims claims;
    private final PoolTrials poolTrials;
    private final Map<NodePool, Map<PodGroup, Reason>> restrictions = new HashMap<>();

    RunawayGuard(ClusterSnapshot snapshot, NodeClaims claims, PoolTrials poolTrials) {
        this.poolTrials = poolTrials;
        this.snapshot = snapshot;
        this.claims = claims;
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
    }

    /**
     * Reviews each pool's claim and failed order. Call this after pods have been placed on ready and upcoming nodes.
     */
    void reviewClaims(List<PodGroup> podGroups) {
        for (NodePool pool : cluster.pools()) {
            FailedScaleUp earlier = pool.memory().failedScaleUp();
            if (earlier != null && isOver(earlier, pool)) {
                pool.updateMemory(draft -> draft.failedScaleUp = null);
            }
            NodeClaim claim = pool.memory().claim();
            if (claim != null) {
                new ClaimReview(snapshot, claims, pool, claim)
                        .review(podGroups)
                        .ifPresent(refusal -> restrict(
                                pool,
                                podGroups,
                                refusal.node().example(),
                                refusal.podGroups().stream().map(claims::kindOf).toList(),
                                ReasonCode.NODE_STARTING.about(
                                        pool.name(),
                                        pool.title() + " waits for its new nodes to finish their set-up: "
                                                + refusal.why())));
            }
            FailedScaleUp failed = pool.memory().failedScaleUp();
            if (failed != null) {
                restrict(
                        pool,
                        podGroups,
                        failed.example(),
                        failed.podKinds(),
                        pool.failedScaleUpReason().orElseThrow());
                // The scale-up's other nodes may have another fault than the example.
                pool.nodes().stream()
                        .filter(node -> node.is(StateNode.Condition.READY) && pool.isIdleAndUseless(node))
                        .max(Comparator.comparing(node -> node.node().created()))
                        .ifPresent(newest -> restrict(
                                pool,
                                podGroups,
                                ArrivedNode.of(newest, snapshot.nodeInfo(newest))
                                        .example(),
                                List.of(),
                                pool.failedScaleUpReason().orElseThrow()));
            }
        }
    }

    /** Why the pool gets no ordinary scale-up for these pods. */
    Optional<Reason> againstLaunching(NodePool pool, PodGroup podGroup) {
        return Optional.ofNullable(restrictions.getOrDefault(pool, Map.of()).get(podGroup));
    }

    /**
     * Launches one node in each pool whose trial node is due, if it is predicted to fit a pod that is still unplaced.
     */
    void launchTrialNodes(List<PodGroup> podGroups) {
        List<PodGroup> waiting =
                podGroups.stream().filter(PodGroup::isWaiting).collect(Collectors.toCollection(ArrayList::new));
        Instant pendingSince = waiting.stream()
                .flatMap(podGroup -> podGroup.unplaced().stream())
                .map(PodInfo::pod)
                // A pod that is about to lose its node has not been pending at all.
                .filter(pod -> !pod.isPlaceholder() && pod.nodeName() == null)
                .map(Pod::created)
                .min(Comparator.naturalOrder())
                .orElse(cluster.now());
        for (NodePool pool : cluster.pools()) {
            List<PodInfo> pods = waiting.stream().map(PodGroup::next).toList();
            NodeInfo node = pods.isEmpty() || plannedNodes.launching(pool) > 0
                    ? null
                    : pool.isNodeGroup()
                            ? plannedNodes.addTrialNode(pods, pool, pendingSince)
                            : poolTrials.addFor(pods, pool);
            if (node != null) {
                fill(node, pool, waiting);
            }
        }
    }

    /**
     * Fills the trial node. Pod groups that get a pod on it are removed from {@code waiting}, so that they get only one
     * trial node at a time.
     */
    private void fill(NodeInfo nodeInfo, NodePool pool, List<PodGroup> waiting) {
        PodGroup.assumeAll(waiting, podInfo -> placement.assumeOnAny(podInfo, List.of(nodeInfo)));
        waiting.removeIf(podGroup -> nodeInfo.assumedPods().stream().anyMatch(podGroup.pods()::contains));
        List<String> kinds = claims.countByKind(nodeInfo.assumedPods()).stream()
                .map(PodCount::kind)
                .toList();
        pool.updateMemory(draft ->
                draft.failedScaleUp = draft.failedScaleUp == null ? null : draft.failedScaleUp.withTrialFor(kinds));
    }

    /**
     * Blocks ordinary scale-up for pods of these kinds and pods that do not fit {@code example}. A null example means
     * that no node became ready, which in a node group blocks all pods. A node pool holds back the failed offerings instead.
     */
    private void restrict(
            NodePool pool, List<PodGroup> podGroups, @Nullable NodeTemplate example, List<String> kinds, Reason why) {
        Map<PodGroup, Reason> restricted = restrictions.computeIfAbsent(pool, unused -> new HashMap<>());
        try (UndoLog.Transaction unused = placement.undoLog().begin()) {
            NodeInfo nodeInfo = example == null ? null : ArrivedNode.addTo(placement, pool.name(), example);
            NodeDefect defect = example == null || pool.isNodeGroup() ? null : new NodeDefect(snapshot, pool, example);
            Predicate<PodGroup> rejected = podGroup -> nodeInfo == null
                    ? pool.isNodeGroup() || kinds.contains(PodCount.OTHER_KINDS)
                    : defect != null
                            ? defect.affects(podGroup.sample(), nodeInfo)
                            : !(podGroup.isWaiting()
                                    ? placement.fits(podGroup.next(), nodeInfo)
                                    : placement.passesStaticFilters(podGroup.sample(), nodeInfo));
            podGroups.stream()
                    .filter(podGroup -> kinds.contains(claims.kindOf(podGroup)) || rejected.test(podGroup))
                    .forEach(podGroup -> restricted.put(podGroup, why));
        }
    }

    private boolean isOver(FailedScaleUp failed, NodePool pool) {
        Backoff backoff = failed.backoff();
        Instant forgotten = backoff.until().plus(pool.settings().get(ScaleUpOptions.NODE_GROUP_BACKOFF_RESET_TIMEOUT));
        boolean newTemplate = !failed.templateVersion().equals(pool.group().templateVersion())
                && !failed.templateVersion().equals(NodeGroup.UNKNOWN_VERSION);
        return newTemplate
                || cluster.now().isAfter(forgotten)
                || backoff.lastFailure().isAfter(cluster.now().plus(Cadence.LONGEST_GAP))
                || cluster.nodes().stream()
                        .anyMatch(stateNode -> stateNode.is(StateNode.Condition.READY)
                                && (pool.name().equals(stateNode.pool())
                                        || pool.possibleNodes().contains(stateNode.node()))
                                && disproves(failed, stateNode, pool));
    }

    /**
     * Whether the node disproves the failure: the failed node now runs a pod that it had rejected, or a newer node runs
     * a pod that the failure would have blocked.
     */
    private boolean disproves(FailedScaleUp failed, StateNode stateNode, NodePool pool) {
        NodeTemplate example = failed.example();
        Node node = stateNode.node();
        Instant failedAt = failed.backoff().lastFailure();
        if (example == null) {
            return node.created().isAfter(failed.since())
                    && node.readinessSince().isAfter(failedAt)
                    && takesPods(stateNode, pool);
        }
        return (node.created().isAfter(failedAt) || node.name().equals(failed.node()))
                && placement.undoLog().dryRun(() -> {
                    NodeInfo nodeInfo = ArrivedNode.addTo(placement, pool.name(), example);
                    return ArrivedNode.of(stateNode, snapshot.nodeInfo(stateNode))
                            .workloads()
                            .anyMatch(podInfo -> failed.podKinds().contains(claims.kindOf(podInfo.pod()))
                                    || (node.created().isAfter(failedAt)
                                            && (pool.isNodeGroup()
                                                    ? !placement.passesStaticFilters(podInfo, nodeInfo)
                                                    : new NodeDefect(snapshot, pool, example)
                                                            .affects(podInfo, nodeInfo))));
                });
    }

    /** Becoming ready proves nothing if the node then keeps pods out by a cordon or by a taint that was not expected. */
    private boolean takesPods(StateNode stateNode, NodePool pool) {
        PoolMemory.Learned learned = pool.memory().learned();
        NodeTemplate expected = !pool.isNodeGroup()
                ? pool.offeringOf(stateNode).template().shape()
                : learned == null ? null : learned.expected();
        Node node = stateNode.node();
        return stateNode.pods().stream().anyMatch(pod -> !pod.belongsToNode())
                || (!node.cordoned()
                        && node.taints().stream()
                                .allMatch(taint -> !taint.blocksScheduling()
                                        || (expected != null
                                                && expected.taints().contains(taint))));
    }
}
