package dev.outrigger.engine.provisioning;

import dev.outrigger.engine.cluster.ClusterState;
import dev.outrigger.engine.cluster.InstanceOffering;
import dev.outrigger.engine.cluster.NodePool;
import dev.outrigger.engine.cluster.Offering;
import dev.outrigger.engine.cluster.Permission;
import dev.outrigger.engine.cluster.StateNode;
import dev.outrigger.engine.config.ScaleUpOptions;
import dev.outrigger.engine.explain.GroupStatus;
import dev.outrigger.engine.explain.PodDecision;
import dev.outrigger.engine.explain.Reason;
import dev.outrigger.engine.explain.ReasonCode;
import dev.outrigger.engine.explain.ScaleUpCause;
import dev.outrigger.engine.explain.Words;
import dev.outrigger.engine.model.Lists;
import dev.outrigger.engine.model.NodeSpec;
import dev.outrigger.engine.provisioning.pool.OfferingIndexes;
import dev.outrigger.engine.provisioning.pool.PoolLaunchPlanner;
import dev.outrigger.engine.provisioning.pool.PoolTrials;
import dev.outrigger.engine.scheduling.NodeInfo;
import dev.outrigger.engine.scheduling.NodeQueue;
import dev.outrigger.engine.scheduling.Placement;
import dev.outrigger.engine.scheduling.PodConstraints;
import dev.outrigger.engine.scheduling.PodInfo;
import dev.outrigger.engine.scheduling.UndoLog;
import dev.outrigger.engine.snapshot.ClusterSnapshot;
import dev.outrigger.engine.snapshot.PlannedNodes;
import dev.outrigger.engine.snapshot.PodGroup;
import dev.outrigger.engine.state.GangOrder;
import dev.outrigger.engine.state.Launch;
import dev.outrigger.engine.state.Roll;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses all new nodes. Pending pods get them from the {@link GrowthPlanner}, and the pods of nodes that are to
 * be replaced get the {@link CheapestNodes}. Either way the new nodes and their pods stay in the snapshot.
 */
public final class Provisioner {
    private static final int MOST_REPACKS = 3;

    /** What was decided for the pending pods and the {@code displaced} ones of nodes that are going away, and how that leaves each pool. */
    public record Result(
            List<Launch> launches,
            List<PodDecision> pods,
            List<PodDecision> displaced,
            List<GroupStatus> groups,
            List<Reason> notices,
            Map<String, GangOrder> gangs) {}

    private final ClusterSnapshot snapshot;
    private final ClusterState cluster;
    private final Placement placement;
    private final List<PodGroup> podGroups;
    private final PlannedNodes plannedNodes;
    private final NodeQueue planned;
    private final UpcomingNodes upcoming;
    private final OfferingIndexes indexes = new OfferingIndexes();
    private final PoolTrials poolTrials;
    private final PoolLaunchPlanner poolLaunches;
    private final NodeClaims claims;
    private final RunawayGuard guard;
    private final ExpansionOptions options;
    private final Expanders expanders;
    private final StepBudget budget;
    private final GrowthPlanner growth;
    private final PreferredNodes preferred;
    private final UnplacedPodReasons unplacedReasons;
    private final Gangs gangs;
    private final CheapestNodes cheapestNodes;

    /** Packs onto nodes that are in the snapshot already. */
    private final Packer repacker;

    public Provisioner(ClusterSnapshot snapshot) {
        this.snapshot = snapshot;
        cluster = snapshot.cluster();
        placement = snapshot.placement();
        podGroups = snapshot.pendingPods().podGroups();
        plannedNodes = snapshot.plannedNodes();
        planned = new NodeQueue(placement, plannedNodes.nodes());
        budget = new StepBudget(placement);
        upcoming = new UpcomingNodes(snapshot, budget);
        claims = new NodeClaims(snapshot, indexes);
        poolTrials = new PoolTrials(snapshot, indexes);
        poolLaunches = new PoolLaunchPlanner(snapshot, indexes);
        guard = new RunawayGuard(snapshot, claims, poolTrials);
        options = new ExpansionOptions(
                snapshot, new Packer(placement, this::placeWithoutLaunching, budget), claims, indexes, guard);
        expanders = new Expanders(
                cluster,
                podGroups.isEmpty() ? "" : podGroups.get(0).sample().pod().key());
        growth = new GrowthPlanner(snapshot, options, expanders, budget, this::placeWithoutLaunching);
        preferred = new PreferredNodes(cluster, indexes, options.suited());
        unplacedReasons = new UnplacedPodReasons(snapshot, options, indexes, guard);
        gangs = new Gangs(
                snapshot, unplacedReasons, members -> preferred.bestFirst(members, () -> growth.planOnly(members)));
        cheapestNodes = new CheapestNodes(snapshot, indexes);
        repacker = new Packer(placement, placement.readyNodes()::assume, budget);
    }

    /** Places each pod that fits no ready node: on an upcoming node, or else on as few new nodes as possible. */
    public Result forPendingPods() {
        // A claim is judged by the pods that are left once the upcoming nodes have theirs.
        upcoming.placePods(podGroups, repacker, claims);
        guard.reviewClaims(podGroups);
        claims.setAsideClaimed(podGroups);
        List<Reason> halts = halts();
        if (halts.isEmpty()) {
            grow();
            if (budget.isSpent()) {
                halts.add(ReasonCode.PLANNING_DEFERRED.because(
                        "this scan has used its budget for planning, and the next one goes on"));
            }
        }
        placement.ignoreInvalidatedAssumptions();

        PendingPodExplainer explainer =
                new PendingPodExplainer(snapshot, options, unplacedReasons, claims.awaited(), gangs.turnedDown());
        // The launches reserve room within the limits for their alternatives, which is no reason why a pod waits.
        List<PodDecision> pods = explainer.pods(halts);
        List<GroupStatus> groups = explainer.groups();
        return new Result(
                new PendingPodLaunches(snapshot, claims, poolLaunches).all(),
                pods.stream().filter(pod -> pod.pod().nodeName() == null).toList(),
                pods.stream().filter(pod -> pod.pod().nodeName() != null).toList(),
                groups,
                Lists.join(expanders.notices(), estimatedPrices()),
                gangs.toStore());
    }

    /** Places all of the pods on new nodes that add at most {@code hourlyLimit} to the bill, or changes nothing. */
    public Optional<List<Launch>> forEvictedPods(List<PodInfo> pods, double hourlyLimit, String why) {
        int before = plannedNodes.nodes().size();
        if (!pods.isEmpty()
                && !preferred.asGoodAsAtHome(
                        pods,
                        () -> cheapestNodes.planFor(
                                pods,
                                hourlyLimit,
                                offering -> offering.hourlyPrice().isPresent()
                                        && mayLaunchForReplacement(offering.pool())))) {
            return Optional.empty();
        }
        Map<NodePool, Integer> counts = new TreeMap<>(Comparator.comparing(NodePool::name));
        plannedNodes.nodes().stream()
                .skip(before)
                .forEach(node -> counts.merge(plannedNodes.of(node).pool(), 1, Integer::sum));
        return Optional.of(counts.entrySet().stream()
                .flatMap(count -> count.getKey().isNodeGroup()
                        ? Stream.of(count.getKey().launch(count.getValue(), why, List.of()))
                        : poolLaunches.firstChoices(count.getKey(), before, why).stream())
                .toList());
    }

    /** Places all of the pods on new nodes of a node group, or of the node pools that {@code allowed} accepts, at any price. Or it changes nothing. */
    public boolean planSuccessors(List<PodInfo> pods, NodePool own, Predicate<NodePool> allowed) {
        if (!own.isNodeGroup()) {
            Predicate<Offering> usable = offering -> !offering.pool().isNodeGroup() && allowed.test(offering.pool());
            BooleanSupplier plan =
                    () -> cheapestNodes.planFor(pods, Double.MAX_VALUE, usable) || planKindByKind(pods, usable);
            boolean anyPrefers = pods.stream().map(PodInfo::constraints).anyMatch(preferred::mayPrefer);
            return (anyPrefers && preferred.asGoodAsAtHome(pods, plan)) || plan.getAsBoolean();
        }
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            NodeSource source = pod -> {
                NodeInfo anywhere =
                        plannedNodes.addIfAllowedAndFits(pod, own.offerings().get(0));
                return anywhere != null || !own.spansZones()
                        ? anywhere
                        : plannedNodes.zones().addInZoneIfAllowed(pod, own);
            };
            Packing packing = new FirstFit(placement, source, placement.readyNodes()::assume, Packing.empty())
                    .pack(PodGroup.runsOf(pods));
            return transaction.commitIf(packing.placed().size() == pods.size());
        }
    }

    /** For pods that no one offering suits, such as an ordinary pod that ran beside one with a GPU. */
    private boolean planKindByKind(List<PodInfo> pods, Predicate<Offering> usable) {
        int first = plannedNodes.nodes().size();
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            for (PodGroup kind : PodGroup.runsOf(pods)) {
                List<NodeInfo> added = plannedNodes.nodes().stream().skip(first).toList();
                PodGroup.assumeAll(List.of(kind), pod -> placement.assumeOnAny(pod, added));
                if (kind.isWaiting()
                        && !cheapestNodes.planFor(List.copyOf(kind.unplaced()), Double.MAX_VALUE, usable)) {
                    return false;
                }
            }
            return transaction.commitIf(true);
        }
    }

    /** Plans a node group's trial node for these pods, if they fit its template as declared but not as its last nodes were. */
    public boolean planTrial(List<PodInfo> pods, NodePool group) {
        return group.isNodeGroup() && plannedNodes.addTrialNode(pods, group, cluster.now()) != null;
    }

    /** Plans one more node of the pool for no pod in particular, and returns whether it could. */
    public boolean planSpare(NodePool pool) {
        if (!pool.isNodeGroup()) {
            return plannedNodes.mayLaunch(pool) && poolTrials.addForMinimum(pool);
        }
        boolean allowed = plannedNodes.mayLaunch(pool);
        if (allowed) {
            plannedNodes.add(pool, PlannedNodes.Kind.FOR_MINIMUM);
        }
        return allowed;
    }

    /** The launches for the planned nodes from {@code firstNode} on, with their zones or alternatives. */
    public List<Launch> launchesFrom(int firstNode, String why) {
        List<NodePool> pools = plannedNodes.nodes().stream()
                .skip(firstNode)
                .map(node -> plannedNodes.of(node).pool())
                .distinct()
                .toList();
        List<Launch> launches = new ArrayList<>();
        for (NodePool pool : pools) {
            if (pool.isNodeGroup()) {
                Launch launch = pool.launch(plannedNodes.launching(pool), why, List.of());
                List<String> zones = plannedNodes.zones().toLaunchIn(pool);
                launches.add(zones.isEmpty() ? launch : launch.inZones(zones));
            } else {
                launches.addAll(poolLaunches.launches(pool, firstNode, Double.POSITIVE_INFINITY, why, List.of()));
            }
        }
        return launches;
    }

    /** Adds other offerings that would do to the launches of {@link #forEvictedPods}, whose nodes start at {@code firstNode}.
     * Together they add at most {@code spareHourly} to the bill.
     */
    public List<Launch> withAlternatives(List<Launch> launches, int firstNode, double spareHourly) {
        double extraPerNode = Math.max(0, spareHourly)
                / launches.stream().mapToInt(Launch::count).sum();
        return Stream.concat(
                        launches.stream().filter(launch -> launch.instances() == null),
                        nodePools()
                                .flatMap(pool -> poolLaunches
                                        .launches(
                                                pool,
                                                firstNode,
                                                extraPerNode,
                                                launches.isEmpty()
                                                        ? ""
                                                        : launches.get(0).why(),
                                                List.of())
                                        .stream()))
                .toList();
    }

    /** Call this last: it takes steps, which would otherwise count against the budget of a later search. */
    public List<ScaleUpCause> causesOf(List<Launch> launches) {
        return new ScaleUpCauses(snapshot, indexes).of(launches);
    }

    private boolean mayLaunchForReplacement(NodePool pool) {
        Roll roll = pool.memory().roll();
        return cluster.permissions().allow(Permission.LAUNCH) && (roll == null || !roll.isHaltedAt(cluster.now()));
    }

    private Stream<NodePool> nodePools() {
        return cluster.pools().stream().filter(pool -> !pool.isNodeGroup());
    }

    /** Says so if this scale-up had to choose among pools whose prices are not all known. */
    private List<Reason> estimatedPrices() {
        List<String> unknown = cluster.pools().stream()
                .filter(pool ->
                        !pool.offerings().isEmpty() && pool.hourlyPrice().isEmpty())
                .map(NodePool::name)
                .toList();
        boolean chose = expanders.mixes()
                && cluster.pools().size() > 1
                && cluster.pools().stream().anyMatch(pool -> plannedNodes.launching(pool) > 0);
        return !chose || unknown.isEmpty()
                ? List.of()
                : List.of(ReasonCode.PRICE_ESTIMATED.because(
                        Words.count(unknown.size(), "group") + " with no price, such as " + unknown.get(0) + ", "
                                + (unknown.size() == 1 ? "was" : "were") + " ranked by CPU, memory and GPUs"));
    }

    /** Why no pool may grow. */
    private List<Reason> halts() {
        List<Reason> halts = new ArrayList<>(cluster.permissions().blockers(Permission.LAUNCH));
        if (!cluster.settings().get(ScaleUpOptions.SCALE_UP_FROM_ZERO)
                && cluster.nodes().stream().noneMatch(node -> node.is(StateNode.Condition.READY))) {
            halts.add(ReasonCode.NO_READY_NODES.because("the cluster has no ready node, and scaleUpFromZero is false"));
        }
        return halts;
    }

    private void grow() {
        reachMinimums();
        PodGroup.assumeAll(podGroups, this::placeWithoutLaunching);
        budget.restartAt(StepBudget.Checkpoint.START);
        List<NodeSpec> possibleDomains = possibleDomains();
        Runnable forgetDomains = placement.expectDomainsOf(possibleDomains);
        gangs.plan();
        new TiedPods(snapshot, options, expanders, this::placeWithoutLaunching).plan(options.podGroups());
        preferred.bestFirst(options.podGroups(), growth::plan);
        // A new node is a new topology domain, which can break the spread of pods that were placed before it.
        for (int pass = 0;
                pass < MOST_REPACKS
                        && !budget.isSpent()
                        && placement.invalidatedAssumption().isPresent();
                pass++) {
            repack();
            claims.setAsideClaimed(podGroups);
            growth.plan();
        }
        dropNeedlessNodes();
        forgetDomains.run();
        if (!possibleDomains.isEmpty() && PodGroup.waiting(podGroups) > 0) {
            growth.plan();
        }
        new PreferredZones(snapshot, options.suited(), budget).improve();
        nodePools().filter(pool -> plannedNodes.launching(pool) > 0).forEach(poolLaunches::rightSize);
        guard.launchTrialNodes(options.podGroups());
    }

    /**
     * Nodes from each zone and market in which a node pool could serve a pod that has a spread. The scheduler spreads only
     * over the zones that have nodes, so without these the first zone would get all the pods.
     */
    private List<NodeSpec> possibleDomains() {
        List<PodConstraints> spread = podGroups.stream()
                .filter(PodGroup::isWaiting)
                .map(PodGroup::constraints)
                .filter(PodConstraints::spreadsOverDomains)
                .toList();
        return nodePools()
                .filter(pool -> !spread.isEmpty() && plannedNodes.mayLaunch(pool))
                .flatMap(pool -> indexes.of(pool).shortlist(spread).stream())
                .map(InstanceOffering::spec)
                .toList();
    }

    private void reachMinimums() {
        for (NodePool pool : cluster.pools()) {
            while (pool.bounds().enforceMin()
                    && pool.bounds().aboveMinimum(pool.target() + plannedNodes.launching(pool)) < 0
                    && plannedNodes.mayLaunch(pool)) {
                if (pool.isNodeGroup()) {
                    plannedNodes.add(pool, PlannedNodes.Kind.FOR_MINIMUM);
                } else if (!poolTrials.addForMinimum(pool)) {
                    break;
                }
            }
        }
    }

    /** Packs the same nodes again, now that all are there. If that places fewer pods, it instead unassigns the pods with
     * topology rules, so that nodes are launched for them.
     */
    private void repack() {
        int waiting = PodGroup.waiting(podGroups);
        try (UndoLog.Transaction transaction = snapshot.begin()) {
            unassign(podGroup -> true);
            List<NodeInfo> nodes = Lists.join(upcoming.startingNodes(), plannedNodes.nodes());
            repacker.pack(podGroups, new UnusedNodes(placement, nodes).source(node -> true));
            PodGroup.assumeAll(podGroups, this::placeWithoutLaunching);
            if (transaction.commitIf(PodGroup.waiting(podGroups) <= waiting)) {
                return;
            }
        }
        unassign(podGroup -> podGroup.constraints().dependsOnOthers());
    }

    private void unassign(Predicate<PodGroup> chosen) {
        podGroups.stream()
                .filter(chosen)
                .flatMap(podGroup -> podGroup.pods().stream())
                .filter(PodInfo::isAssumed)
                .forEach(placement::unassign);
        placement.readyNodes().forgetFullNodes();
    }

    /** Nodes from a later round may have capacity for all the pods that an earlier node was planned for. */
    private void dropNeedlessNodes() {
        List<NodeInfo> launched = plannedNodes.nodes().stream()
                .filter(node -> plannedNodes.of(node).kind() == PlannedNodes.Kind.FOR_PODS
                        && !plannedNodes.countsOnZones(plannedNodes.of(node).pool()))
                .toList();
        StepBudget.Checkpoint start = budget.checkpoint();
        for (int index = launched.size() - 1; index >= 0 && budget.allowsAlternativesSince(start); index--) {
            List<PodInfo> pods = launched.get(index).assumedPods();
            try (UndoLog.Transaction transaction = snapshot.begin()) {
                plannedNodes.cancel(launched.get(index));
                transaction.commitIf(pods.stream().allMatch(this::placeWithoutLaunching)
                        && (pods.isEmpty() || placement.invalidatedAssumption().isEmpty()));
            }
        }
    }

    private boolean placeWithoutLaunching(PodInfo pod) {
        return placement.readyNodes().assume(pod)
                || placement.assumeOnAny(pod, upcoming.startingNodes())
                || planned.assume(pod);
    }
}
