package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
import dev.outrigger.engine.provisioning.pool.PoolObstacles;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;

/** Explains why no pool can help a pending pod. */
final class UnplacedPodReasons {
    /**
     * Thousands of pods times hundreds of groups would make a report of hundreds of megabytes, so beyond this many
     * pairs the groups are summed up.
     */
    private static final int MOST_PAIRS = 10_000;

    private static final int FEWEST_GROUPS = 3;

    private final ClusterState cluster;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final ExpansionOptions options;
    private final RunawayGuard guard;
    private final PoolObstacles poolObstacles;

    UnplacedPodReasons(
            ClusterSnapshot snapshot, ExpansionOptions options, OfferingIndexes indexes, RunawayGuard guard) {
        poolObstacles = new PoolObstacles(snapshot, indexes);
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        this.options = options;
        this.guard = guard;
    }

    /** For each pod group, every reason why each pool cannot help it. */
    Map<PodGroup, List<Reason>> of(List<PodGroup> unplaced) {
        Map<PodGroup, List<Reason>> reasons = new LinkedHashMap<>();
        unplaced.forEach(podGroup -> reasons.put(podGroup, regardlessOfPool(podGroup)));
        if (unplaced.isEmpty()) {
            return reasons;
        }
        int most = Math.max(FEWEST_GROUPS, MOST_PAIRS / PodGroup.waiting(unplaced));
        Map<PodGroup, Integer> named = new HashMap<>();
        // A pool whose node would suit the pod has the reasons that an operator can do most about, so those are named
        // first.
        for (boolean suiting : cluster.pools().size() > most ? List.of(true, false) : List.of(true)) {
            for (NodePool pool : cluster.pools()) {
                Predicate<PodConstraints> suits = cluster.pools().size() <= most
                        ? any -> true
                        : pool.template() == null
                                ? any -> false
                                : options.suited().to(pool);
                List<PodGroup> concerned = unplaced.stream()
                        .filter(podGroup ->
                                named.getOrDefault(podGroup, 0) < most && suits.test(podGroup.constraints()) == suiting)
                        .toList();
                concerned.forEach(podGroup -> named.merge(podGroup, 1, Integer::sum));
                addReasons(pool, concerned, reasons);
            }
        }
        if (cluster.pools().size() > most) {
            Reason rest = ReasonCode.DOES_NOT_FIT
                    .because("the reasons of " + Words.count(cluster.pools().size() - most, "more group")
                            + " are left out, since so many pods are pending")
                    .withFix("");
            reasons.values().forEach(own -> own.add(rest));
        }
        return reasons;
    }

    private List<Reason> regardlessOfPool(PodGroup podGroup) {
        List<Reason> reasons = new ArrayList<>(cluster.unreadable().values());
        podGroup.constraints()
                .volumeProblems()
                .forEach(problem -> reasons.add(ReasonCode.VOLUME_UNAVAILABLE.because(problem)));
        podGroup.constraints()
                .deviceProblems()
                .forEach(problem -> reasons.add(ReasonCode.CLAIM_UNAVAILABLE.because(problem)));
        options.exclusionOf(podGroup).ifPresent(reasons::add);
        if (cluster.pools().isEmpty()) {
            reasons.add(ReasonCode.NO_NODE_GROUPS.because("no node group is managed"));
        }
        return reasons;
    }

    private void addReasons(NodePool pool, List<PodGroup> podGroups, Map<PodGroup, List<Reason>> reasons) {
        List<Reason> limits = Lists.join(
                        plannedNodes.againstLaunching(pool), pool.zones().shortages())
                .stream()
                .distinct()
                .toList();
        try (UndoLog.Transaction unused = placement.undoLog().begin()) {
            NodeInfo node = pool.offerings().isEmpty() ? null : plannedNodes.add(pool, PlannedNodes.Kind.FOR_PODS);
            for (PodGroup podGroup : podGroups) {
                List<Reason> own = Objects.requireNonNull(reasons.get(podGroup));
                List<String> failures = node == null ? List.of() : placement.filterFailures(podGroup.next(), node);
                if (!failures.isEmpty()) {
                    own.add(ReasonCode.DOES_NOT_FIT.about(
                            pool.name(),
                            "on a new node of group " + pool.name() + " " + String.join(", and ", failures)));
                }
                if (!pool.isNodeGroup()) {
                    own.addAll(poolObstacles.of(podGroup.next(), pool));
                }
                own.addAll(limits);
                guard.againstLaunching(pool, podGroup).ifPresent(own::add);
            }
        }
    }
}
