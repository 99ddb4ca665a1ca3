package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.snapshot.ZonePlanner;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Moves planned nodes to the zones, or other domains, that their pods prefer: by a soft spread, or by a preferred affinity that only one zone of a
 * group meets. A node is exchanged for one that holds the same pods, so their number stays the same.
 */
final class PreferredZones {
    /** How well a node suits its pods. Lower is better. */
    private record Rank(long missedScore, long crowding) implements Comparable<Rank> {
        @Override
        public int compareTo(Rank other) {
            return missedScore != other.missedScore
                    ? Long.compare(missedScore, other.missedScore)
                    : Long.compare(crowding, other.crowding);
        }
    }

    private record Choice(Supplier<@Nullable NodeInfo> add, Rank rank, double price) {}

    private final ClusterSnapshot snapshot;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final SuitedPods suited;
    private final StepBudget budget;

    PreferredZones(ClusterSnapshot snapshot, SuitedPods suited, StepBudget budget) {
        this.snapshot = snapshot;
        this.suited = suited;
        this.budget = budget;
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
    }

    void improve() {
        StepBudget.Checkpoint start = budget.checkpoint();
        for (NodeInfo node : List.copyOf(plannedNodes.nodes())) {
            if (mayMove(node) && budget.allowsAlternativesSince(start)) {
                improve(node);
            }
        }
    }

    /** In a group whose launches keep its zones even, no node can be taken out of the sequence. */
    private boolean mayMove(NodeInfo node) {
        PlannedNodes.PlannedNode entry = plannedNodes.of(node);
        return entry.kind() == PlannedNodes.Kind.FOR_PODS
                && node.assumedPods().stream()
                        .map(PodInfo::constraints)
                        .anyMatch(pod -> pod.prefersSpread() || pod.hasPreferredAffinity())
                && (!plannedNodes.countsOnZones(entry.pool()) || ZonePlanner.isFreeToChoose(entry.pool()));
    }

    private void improve(NodeInfo node) {
        List<PodInfo> pods = node.assumedPods();
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            pods.forEach(placement::unassign);
            Rank present = rank(pods, node);
            plannedNodes.cancel(node);
            Optional<Choice> best = alternatives(pods)
                    .flatMap(add -> snapshot.dryRun(() -> tryOut(add, pods)).stream())
                    .filter(choice -> choice.rank().compareTo(present) < 0)
                    .min(Comparator.comparing(Choice::rank).thenComparingDouble(Choice::price));
            transaction.commitIf(
                    best.flatMap(choice -> tryOut(choice.add(), pods)).isPresent());
        }
    }

    private Stream<Supplier<@Nullable NodeInfo>> alternatives(List<PodInfo> pods) {
        List<PodGroup> kinds = PodGroup.runsOf(pods);
        List<Supplier<@Nullable NodeInfo>> all = new ArrayList<>();
        for (NodePool pool : snapshot.cluster().pools()) {
            for (Offering offering :
                    plannedNodes.mayLaunch(pool) ? suited.shortlist(pool, kinds) : List.<Offering>of()) {
                if (!kinds.stream().map(PodGroup::constraints).allMatch(suited.wellTo(offering))) {
                    continue;
                }
                if (pool.spansZones() && ZonePlanner.isFreeToChoose(pool)) {
                    all.addAll(plannedNodes.zones().inEachZone(pool));
                } else {
                    all.add(() -> plannedNodes.addIfAllowedAndFits(pods.get(0), offering));
                }
            }
        }
        return all.stream();
    }

    /** Adds the node and puts the pods on it. The caller undoes that unless it is the best. */
    private Optional<Choice> tryOut(Supplier<@Nullable NodeInfo> add, List<PodInfo> pods) {
        double before = snapshot.bill().hourly();
        NodeInfo node = add.get();
        if (node == null) {
            return Optional.empty();
        }
        Choice choice = new Choice(add, rank(pods, node), snapshot.bill().hourly() - before);
        return pods.stream().allMatch(pod -> placement.assumeOnAny(pod, List.of(node)))
                        && placement.invalidatedAssumption().isEmpty()
                ? Optional.of(choice)
                : Optional.empty();
    }

    /** The pods must have no node, so that they do not crowd themselves. */
    private static Rank rank(List<PodInfo> pods, NodeInfo node) {
        return new Rank(
                -pods.stream()
                        .mapToLong(pod -> pod.constraints().score(node.spec()))
                        .sum(),
                pods.stream().mapToLong(pod -> pod.constraints().crowding(node)).sum());
    }
}
