package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ListPrices;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.config.ExpanderName;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/** Plans new nodes for the pods that still wait: in rounds of one pool each, or as the cheapest mix. */
final class GrowthPlanner {
    /** With more kinds of pod times pools than this, packing one pool at a time is too slow to try as well. */
    private static final int MOST_PAIRS_TO_COMPARE = 20_000;

    /** About how many options a node pool has. */
    private static final int SIZES_IN_A_POOL = 30;

    /** How good a plan is. Fewer waiting pods come first, from the highest priority down, and then the lower bill. */
    private record Score(List<Integer> waitingByPriority, double hourly) {
        boolean beats(Score other) {
            for (int index = 0; index < waitingByPriority.size(); index++) {
                int order = waitingByPriority.get(index).compareTo(other.waitingByPriority.get(index));
                if (order != 0) {
                    return order < 0;
                }
            }
            return hourly < other.hourly * (1 - ListPrices.ROUNDING);
        }
    }

    private final ClusterSnapshot snapshot;
    private final Placement placement;
    private final PlannedNodes plannedNodes;
    private final ExpansionOptions options;
    private final Expanders expanders;
    private final CheapestMix mix;
    private final StepBudget budget;
    private final Predicate<PodInfo> placeWithoutLaunching;
    private final List<PodGroup> allPods;

    GrowthPlanner(
            ClusterSnapshot snapshot,
            ExpansionOptions options,
            Expanders expanders,
            StepBudget budget,
            Predicate<PodInfo> placeWithoutLaunching) {
        this.snapshot = snapshot;
        this.options = options;
        this.expanders = expanders;
        this.budget = budget;
        this.placeWithoutLaunching = placeWithoutLaunching;
        placement = snapshot.placement();
        plannedNodes = snapshot.plannedNodes();
        allPods = snapshot.pendingPods().podGroups();
        mix = new CheapestMix(snapshot, options, budget);
    }

    /** Plans nodes until no pool can help another pod, or the budget is spent. */
    void plan() {
        // This pass is free, or pods that fit nowhere could use up the budget of every scan.
        StepBudget.Checkpoint start = budget.checkpoint();
        PodGroup.assumeAll(allPods, placeWithoutLaunching);
        budget.restartAt(start);
        List<NodePool> pools = List.copyOf(snapshot.cluster().pools());
        pools.forEach(this::shareWithZonalPods);
        pools.stream()
                .collect(Collectors.groupingBy(pool -> -pool.weight(), TreeMap::new, Collectors.toList()))
                .values()
                .forEach(this::planAmongEquals);
        inRounds(options.podGroups(), () -> options.findFor(options.podGroups(), pools), expanders::choose);
    }

    /** Plans nodes for these pods alone, until no pool can help another. */
    void planOnly(List<PodGroup> some) {
        PodGroup.assumeAll(some, placeWithoutLaunching);
        inRounds(some, () -> options.findFor(some), expanders::choose);
    }

    /** Under another expander than cheapest, that expander chooses among the node groups, and the node pools take what is left. */
    private void planAmongEquals(List<NodePool> pools) {
        List<NodePool> nodePools =
                pools.stream().filter(pool -> !pool.isNodeGroup()).toList();
        if (expanders.mixes()) {
            expanders.byPriority(pools).forEach(this::planCheapest);
        } else if (!nodePools.isEmpty()) {
            for (List<NodePool> equals : expanders.byPriority(pools)) {
                List<NodePool> groups =
                        equals.stream().filter(NodePool::isNodeGroup).toList();
                inRounds(
                        options.podGroups(),
                        () -> options.findBestSuitedFor(options.podGroups(), groups),
                        expanders::choose);
                planCheapest(equals.stream().filter(nodePools::contains).toList());
            }
        }
    }

    /** Plans the mix, or an alternative that is better. */
    private void planCheapest(List<NodePool> pools) {
        List<PodGroup> waiting =
                options.podGroups().stream().filter(PodGroup::isWaiting).toList();
        if (waiting.isEmpty() || pools.isEmpty()) {
            return;
        }
        StepBudget.Checkpoint start = budget.checkpoint();
        Runnable best = () -> planMix(waiting, pools);
        Score bestScore;
        List<Runnable> others;
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            int before = plannedNodes.nodes().size();
            best.run();
            List<Offering> used = plannedNodes.nodes().stream()
                    .skip(before)
                    .map(node -> plannedNodes.of(node).offering())
                    .toList();
            others = alternativesTo(used, waiting, pools);
            if (transaction.commitIf(others.isEmpty())) {
                return;
            }
            bestScore = score(waiting);
        }
        for (Runnable other : others) {
            Score score = snapshot.dryRun(() -> {
                budget.restartAt(start);
                other.run();
                return score(waiting);
            });
            if (score.beats(bestScore)) {
                best = other;
                bestScore = score;
            }
        }
        budget.restartAt(start);
        best.run();
    }

    /**
     * The other plans worth trying, given the mix that is in the snapshot and the offering of each of its nodes. Packing
     * one pool at a time searches harder for a tight fit, and lets pods with affinities or volumes share nodes with the
     * others. Under a limit, a cheap plan can leave pods waiting that another would serve.
     */
    private List<Runnable> alternativesTo(List<Offering> used, List<PodGroup> podGroups, List<NodePool> pools) {
        boolean limited = podGroups.stream().anyMatch(PodGroup::isWaiting)
                && used.stream().anyMatch(offering -> !plannedNodes.mayLaunch(offering));
        boolean small = budget.allowsAlternatives()
                && podGroups.size()
                                * pools.stream()
                                        .mapToLong(pool -> pool.isNodeGroup() ? 1 : SIZES_IN_A_POOL)
                                        .sum()
                        <= MOST_PAIRS_TO_COMPARE;
        List<Runnable> plans = new ArrayList<>();
        if (limited && byPriority(podGroups).size() > 1) {
            plans.add(() -> byPriority(podGroups).forEach(some -> {
                PodGroup.assumeAll(some, placeWithoutLaunching);
                planMix(some, pools);
            }));
        }
        if (small && used.size() > 1) {
            boolean constrained = podGroups.stream()
                    .anyMatch(podGroup -> podGroup.constraints().isConstrained());
            List<NodePool> among = constrained || limited
                    ? pools
                    : used.stream().map(Offering::pool).distinct().toList();
            plans.add(() -> planByPool(podGroups, among, ExpanderName.CHEAPEST));
        }
        if (small && limited) {
            plans.add(() -> planByPool(podGroups, pools, ExpanderName.MOST_PODS, ExpanderName.CHEAPEST));
        }
        return plans;
    }

    /** Constrained pods get their nodes first, because the others can fill any gaps. Headroom comes last. */
    private void planMix(List<PodGroup> podGroups, List<NodePool> pools) {
        planByPool(
                podGroups.stream()
                        .filter(podGroup -> podGroup.constraints().isConstrained()
                                && !podGroup.sample().pod().isPlaceholder())
                        .toList(),
                pools,
                ExpanderName.CHEAPEST);
        int before = plannedNodes.nodes().size();
        mix.plan(
                podGroups.stream()
                        .filter(podGroup -> !podGroup.constraints().isConstrained())
                        .toList(),
                pools);
        if (plannedNodes.nodes().size() > before) {
            PodGroup.assumeAll(podGroups, placeWithoutLaunching);
            pools.forEach(this::shareWithZonalPods);
        }
        planByPool(podGroups, pools, ExpanderName.CHEAPEST);
    }

    private void planByPool(List<PodGroup> podGroups, List<NodePool> pools, ExpanderName... chain) {
        inRounds(
                podGroups,
                () -> options.findBestSuitedFor(podGroups, pools),
                open -> expanders.choose(open, List.of(chain)));
    }

    /** Each round packs one pool. Once the budget allows no alternatives, the pools keep the rank that they had then. */
    private void inRounds(
            List<PodGroup> podGroups,
            Supplier<List<ExpansionOption>> find,
            Function<List<ExpansionOption>, ExpansionOption> choose) {
        for (List<ExpansionOption> open = find.get(); !open.isEmpty() && !budget.isSpent(); ) {
            ExpansionOption chosen = choose.apply(open);
            // Finding and ranking the options takes steps that the placement does not count.
            budget.spend((long) open.size() * (budget.allowsAlternatives() ? 4 * podGroups.size() : 1));
            List<NodeInfo> added = chosen.accept().nodes();
            PodGroup.assumeAll(
                    podGroups,
                    pod -> pod.constraints().dependsOnOthers()
                            ? placeWithoutLaunching.test(pod)
                            : placement.assumeOnAny(pod, added));
            shareWithZonalPods(chosen.pool());
            List<ExpansionOption> others = open.stream()
                    .filter(option -> !option.equals(chosen) && option.hasWaitingPods())
                    .toList();
            open = budget.allowsAlternatives() || others.isEmpty() ? find.get() : others;
        }
    }

    /** A pod that needs one zone takes free capacity on the pool's planned nodes before it gets nodes of its own. */
    private void shareWithZonalPods(NodePool pool) {
        List<PodGroup> zonal = !pool.spansZones() || plannedNodes.launching(pool) == 0
                ? List.of()
                : plannedNodes.zones().suitingSomeZone(allPods, pool).stream()
                        .filter(podGroup -> plannedNodes.zones().needsAZoneOf(podGroup.next(), pool))
                        .toList();
        int waiting = PodGroup.waiting(zonal);
        if (waiting > 0) {
            try (UndoLog.Transaction transaction = snapshot.begin()) {
                plannedNodes.zones().countOnZones(pool);
                PodGroup.assumeAll(zonal, placeWithoutLaunching);
                transaction.commitIf(PodGroup.waiting(zonal) < waiting);
            }
        }
    }

    private Score score(List<PodGroup> podGroups) {
        return new Score(
                byPriority(podGroups).stream().map(PodGroup::waiting).toList(),
                snapshot.bill().hourly());
    }

    /** The pod groups are in order of priority already. */
    private static Collection<List<PodGroup>> byPriority(List<PodGroup> podGroups) {
        return podGroups.stream()
                .collect(Collectors.groupingBy(PodGroup::priority, LinkedHashMap::new, Collectors.toList()))
                .values();
    }
}
