package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.PoolStatus;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.model.Pod;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.HeadroomPods;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Reads from the snapshot what becomes of each pending pod, and why a pool does not grow further. */
final class PendingPodExplainer {
    private final ClusterSnapshot snapshot;
    private final List<PodGroup> podGroups;
    private final PlannedNodes plannedNodes;
    private final ExpansionOptions options;
    private final UnplacedPodReasons unplacedReasons;

    /** Pods that have no node in the snapshot, but wait for an order of this pool. */
    private final Map<PodInfo, NodePool> awaited;

    private final Map<PodGroup, List<Reason>> turnedDown;

    PendingPodExplainer(
            ClusterSnapshot snapshot,
            ExpansionOptions options,
            UnplacedPodReasons unplacedReasons,
            Map<PodInfo, NodePool> awaited,
            Map<PodGroup, List<Reason>> turnedDown) {
        this.turnedDown = turnedDown;
        this.unplacedReasons = unplacedReasons;
        this.snapshot = snapshot;
        this.options = options;
        this.awaited = awaited;
        podGroups = snapshot.pendingPods().podGroups();
        plannedNodes = snapshot.plannedNodes();
    }

    /** {@code halts} are the reasons why no pool could grow. */
    List<PodDecision> pods(List<Reason> halts) {
        Map<PodGroup, List<Reason>> refusals = unplacedReasons.of(
                podGroups.stream().filter(PodGroup::isWaiting).toList());
        refusals.values().forEach(reasons -> reasons.addAll(0, halts));
        refusals.putAll(turnedDown);
        Map<NodeInfo, StateNode> registered = snapshot.cluster().nodes().stream()
                .collect(Collectors.toMap(snapshot::nodeInfo, node -> node, (first, repeat) -> first));

        List<PodDecision> decisions = new ArrayList<>(snapshot.pendingPods().ignored());
        for (PodGroup podGroup : podGroups) {
            for (PodInfo pod : podGroup.sample().pod().isPlaceholder() ? List.<PodInfo>of() : podGroup.pods()) {
                NodeInfo node = pod.node();
                if (node == null) {
                    decisions.add(unplaced(pod, refusals.getOrDefault(podGroup, List.of())));
                } else {
                    StateNode stateNode = registered.get(node);
                    decisions.add(
                            stateNode == null
                                    ? onPlanned(pod.pod(), plannedNodes.of(node))
                                    : onRegistered(pod.pod(), stateNode));
                }
            }
        }
        decisions.sort(
                Comparator.comparing((PodDecision decision) -> decision.pod().namespace())
                        .thenComparing(decision -> decision.pod().name()));
        return decisions;
    }

    List<GroupStatus> groups() {
        return snapshot.cluster().pools().stream()
                .map(pool -> PoolStatus.of(pool, reasonsOf(pool)))
                .toList();
    }

    private PodDecision unplaced(PodInfo pod, List<Reason> refusals) {
        NodePool pool = awaited.get(pod);
        return pool == null
                ? new PodDecision(pod.pod(), PodDecision.Verdict.NO_GROUP, null, null, refusals)
                : new PodDecision(pod.pod(), PodDecision.Verdict.FITS_UPCOMING, pool.name(), null, List.of());
    }

    private PodDecision onRegistered(Pod pod, StateNode node) {
        PodDecision.Verdict verdict = node.is(StateNode.Condition.STARTING)
                ? PodDecision.Verdict.FITS_UPCOMING
                : PodDecision.Verdict.FITS_EXISTING;
        return new PodDecision(
                pod,
                verdict,
                node.pool(),
                node.name(),
                snapshot.pendingPods().preemptionBy(pod).stream().toList());
    }

    private static PodDecision onPlanned(Pod pod, PlannedNodes.PlannedNode node) {
        PodDecision.Verdict verdict = node.kind() == PlannedNodes.Kind.ON_ORDER
                ? PodDecision.Verdict.FITS_UPCOMING
                : PodDecision.Verdict.SCALE_UP;
        return new PodDecision(pod, verdict, node.pool().name(), null, List.of());
    }

    /** Why the pool's growth is not shared with similar pools, or falls short of its minimum or headroom. */
    private List<Reason> reasonsOf(NodePool pool) {
        boolean belowMinimum = pool.bounds().enforceMin()
                && pool.bounds().aboveMinimum(pool.target() + plannedNodes.launching(pool)) < 0;
        int missingHeadroom = podGroups.stream()
                .filter(podGroup -> podGroup.sample().pod().isPlaceholder()
                        && podGroup.sample().pod().name().equals(pool.name()))
                .mapToInt(PodGroup::waiting)
                .sum();
        List<Reason> reasons = new ArrayList<>(options.differences(pool));
        reasons.addAll(HeadroomPods.describe(pool, missingHeadroom));
        if (belowMinimum || missingHeadroom > 0) {
            reasons.addAll(plannedNodes.againstLaunching(pool));
            if (!pool.isNodeGroup()) {
                pool.catalog()
                        .ordinary()
                        .findFirst()
                        .map(plannedNodes.totals()::againstAdding)
                        .ifPresent(reasons::addAll);
            }
        }
        return reasons;
    }
}
